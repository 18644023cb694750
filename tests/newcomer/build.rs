//! Binds the header.

fn main() -> Result<(), vtabula_bind::Error> {
    vtabula_bind::Builder::new("zoo")
        .header("animal.h")
        .class("Animal")
        .annotate("Animal", |it| it.safe())
        .build()?;
    Ok(())
}
