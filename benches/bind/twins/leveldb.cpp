// The LevelDB example in C++.
#include <leveldb/comparator.h>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

using leveldb::Slice;

namespace {

uint64_t number(const Slice& key) {
  uint64_t value = 0;
  if (key.size() == sizeof value) std::memcpy(&value, key.data(), sizeof value);
  return value;
}

Slice slice(const uint64_t& value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

struct Descending : leveldb::Comparator {
  std::thread::id owner = std::this_thread::get_id();
  mutable std::atomic<bool> has_run_in_background{false};
  int Compare(const Slice& a, const Slice& b) const override {
    return (number(b) > number(a)) - (number(b) < number(a));
  }
  const char* Name() const override { return "example.Descending"; }
  void FindShortestSeparator(std::string*, const Slice&) const override {
    if (std::this_thread::get_id() != owner) has_run_in_background.store(true, std::memory_order_relaxed);
  }
  void FindShortSuccessor(std::string*) const override {}
};

struct Bloom : leveldb::FilterPolicy {
  mutable std::atomic<bool> has_rejected{false};
  static std::pair<size_t, char> probe(uint64_t key, size_t size) {
    uint64_t hash = key * 0x9e3779b97f4a7c15;
    return {(hash >> 32) % size, char(1 << (hash >> 29 & 7))};
  }
  const char* Name() const override { return "example.Bloom"; }
  void CreateFilter(const Slice* keys, int count, std::string* filters) const override {
    std::string filter(2 * count, 0);
    for (int index = 0; index < count; ++index) {
      auto [byte, bit] = probe(number(keys[index]), filter.size());
      filter[byte] |= bit;
    }
    filters->append(filter);
  }
  bool KeyMayMatch(const Slice& key, const Slice& filter) const override {
    if (!filter.empty())
      if (auto [byte, bit] = probe(number(key), filter.size()); filter.data()[byte] & bit) return true;
    has_rejected.store(true, std::memory_order_relaxed);
    return false;
  }
};

struct Journal : leveldb::Logger {
  std::mutex mutex;
  std::vector<std::string> lines;
  void Logv(const char* format, va_list arguments) override {
    char line[1024];
    std::vsnprintf(line, sizeof line, format, arguments);
    std::lock_guard<std::mutex> lock(mutex);
    lines.emplace_back(line);
  }
};

std::unique_ptr<leveldb::DB> open(const leveldb::Options& options, const char* folder) {
  leveldb::DB* database = nullptr;
  leveldb::DB::Open(options, folder, &database);
  return std::unique_ptr<leveldb::DB>(database);
}

bool fill(std::unique_ptr<leveldb::DB> database, uint64_t count) {
  for (uint64_t index = 0; database && index < count; ++index) {
    uint64_t key = index * 2654435761 % count * 2;
    if (!database->Put({}, slice(key), slice(key)).ok()) return false;
  }
  return database != nullptr;
}

bool verify(std::unique_ptr<leveldb::DB> database, uint64_t count) {
  if (!database) return false;
  std::unique_ptr<leveldb::Iterator> cursor(database->NewIterator({}));
  cursor->SeekToFirst();
  for (uint64_t half = count; half--; cursor->Next())
    if (!cursor->Valid() || number(cursor->key()) != half * 2 || cursor->value() != slice(half * 2)) return false;
  std::string value;
  for (uint64_t key = 0; key < 2 * count; key += 101)
    if (database->Get({}, slice(key), &value).ok() != (key % 2 == 0)) return false;
  return cursor->status().ok() && !cursor->Valid();
}

}  // namespace

extern "C" bool leveldb_twin(const char* folder, uint64_t count, size_t buffer_bytes) {
  Descending order;
  Bloom filter;
  Journal logger;
  leveldb::Options options;
  options.comparator = &order, options.filter_policy = &filter, options.info_log = &logger;
  options.write_buffer_size = buffer_bytes;
  options.create_if_missing = true;
  // The first database closes at the end of this statement.
  bool is_filled = fill(open(options, folder), count);
  return is_filled && verify(open(options, folder), count);
}
