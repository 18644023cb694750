//! Binds two instances of the standard library's templates.

fn main() -> Result<(), vtabula_bind::Error> {
    vtabula_bind::Builder::new("io")
        .header("ostream")
        .class("std::streambuf")
        .class("std::ostream")
        .annotate("std::streambuf", |it| it.single_thread())
        .annotate("std::streambuf::streambuf()", |it| it.safe())
        .annotate("std::streambuf::overflow", |it| it.safe())
        .annotate("std::streambuf::sync", |it| it.safe())
        .build()
        .map(drop)
}
