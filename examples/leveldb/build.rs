//! Binds LevelDB from its installed headers.

fn main() -> Result<(), vtabula_bind::Error> {
    let headers = ["comparator", "db", "env", "filter_policy"];
    let classes = [
        "Comparator",
        "DB",
        "FilterPolicy",
        "Iterator",
        "Logger",
        "Options",
        "ReadOptions",
        "Slice",
        "Status",
        "WriteOptions",
    ];
    // Upstream builds LevelDB without RTTI. With this flag the bindings work either way.
    let mut builder = vtabula_bind::Builder::new("leveldb").flag("-fno-rtti");
    for header in headers {
        builder = builder.header(format!("leveldb/{header}.h"));
    }
    for class in classes {
        builder = builder.class(&format!("leveldb::{class}"));
    }
    builder
        .annotate("leveldb::Comparator", |it| it.steady())
        .annotate("leveldb::FilterPolicy", |it| it.steady())
        .annotate("leveldb::DB", |it| it.steady())
        .annotate("leveldb::DB::Open", |it| it.owned("dbptr"))
        .annotate("leveldb::DB::NewIterator", |it| it.owned("return").non_null("return"))
        .annotate("leveldb::Comparator::FindShortestSeparator", |it| it.non_null("start"))
        .annotate("leveldb::FilterPolicy::CreateFilter", |it| it.non_null("dst"))
        .annotate("leveldb::Status::ok", |it| it.safe())
        .annotate("leveldb::Status::ToString", |it| it.safe())
        .build()?;
    println!("cargo::rustc-link-lib=leveldb");
    Ok(())
}
