//! Binds tinyxml2 from its installed header.

fn main() -> Result<(), vtabula_bind::Error> {
    vtabula_bind::Builder::new("tinyxml2")
        .header("tinyxml2.h")
        .class("tinyxml2::XMLDocument")
        .class("tinyxml2::XMLElement")
        .class("tinyxml2::XMLText")
        .class("tinyxml2::XMLVisitor")
        .annotate("tinyxml2::XMLDocument::XMLDocument", |it| it.safe())
        .annotate("tinyxml2::XMLDocument::ErrorLineNum", |it| it.safe())
        .annotate("tinyxml2::XMLNode::Accept", |it| it.safe().non_null("visitor"))
        .annotate("tinyxml2::XMLVisitor", |it| it.safe().single_thread())
        .annotate("tinyxml2::XMLVisitor::VisitEnter", |it| it.nullable("1"))
        .build()?;
    println!("cargo::rustc-link-lib=tinyxml2");
    Ok(())
}
