fn main() -> Result<(), vtabula_bind::Error> {
    vtabula_bind::Builder::new("rocksdb")
        .header("rocksdb/db.h")
        .header("rocksdb/merge_operator.h")
        .class("rocksdb::AssociativeMergeOperator")
        .class("rocksdb::DB")
        .class("rocksdb::Iterator")
        .class("rocksdb::Options")
        .class("rocksdb::ReadOptions")
        .class("rocksdb::Slice")
        .class("rocksdb::Status")
        .class("rocksdb::WriteOptions")
        .annotate("rocksdb::AssociativeMergeOperator::Merge", |it| {
            it.steady().nullable("existing_value").non_null("new_value")
        })
        .annotate("rocksdb::DB::Open", |it| it.owned("dbptr"))
        .annotate("rocksdb::DB::NewIterator", |it| it.owned("return").non_null("return"))
        .annotate("rocksdb::Status::ok", |it| it.safe())
        .annotate("rocksdb::Status::ToString", |it| it.safe())
        .build()?;
    println!("cargo::rustc-link-lib=rocksdb");
    Ok(())
}
