//! Binds two classes of tinyxml2 from its installed header.

fn main() -> Result<(), vtabula_bind::Error> {
    vtabula_bind::Builder::new("tinyxml2")
        .header("tinyxml2.h")
        .class("tinyxml2::XMLDocument")
        .class("tinyxml2::XMLElement")
        .build()?;
    println!("cargo::rustc-link-lib=tinyxml2");
    Ok(())
}
