// Counts the words of a file in RocksDB, by merging: twin FILE FOLDER.
#include <rocksdb/db.h>
#include <rocksdb/merge_operator.h>

#include <fstream>
#include <iostream>

struct Sum : rocksdb::AssociativeMergeOperator {
  bool Merge(const rocksdb::Slice&, const rocksdb::Slice* old, const rocksdb::Slice& more,
             std::string* sum, rocksdb::Logger*) const override {
    *sum = std::to_string((old ? std::stoul(old->ToString()) : 0) + std::stoul(more.ToString()));
    return true;
  }
  const char* Name() const override { return "Sum"; }
};

static void check(const rocksdb::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

int main(int, char** arguments) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.merge_operator = std::make_shared<Sum>();
  rocksdb::DB* opened;
  check(rocksdb::DB::Open(options, arguments[2], &opened));
  std::unique_ptr<rocksdb::DB> database(opened);

  std::ifstream file(arguments[1]);
  for (std::string word; file >> word;) check(database->Merge({}, word, "1"));

  std::unique_ptr<rocksdb::Iterator> cursor(database->NewIterator({}));
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next())
    std::cout << cursor->key().ToString() << ' ' << cursor->value().ToString() << '\n';
  check(cursor->status());
}
