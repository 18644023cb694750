fn main() -> Result<(), vtabula_bind::Error> {
    let index = "YAML::Node::operator[](const std::string &) const";
    vtabula_bind::Builder::new("yaml")
        .header("yaml-cpp/yaml.h")
        .class("YAML::Node")
        .class("YAML::detail::iterator_value")
        .function("YAML::LoadFile")
        .function("YAML::Node::as<int>")
        .function("YAML::Node::as<double>")
        .function("YAML::Node::as<std::string>")
        .function(index)
        .annotate("YAML::LoadFile", |it| it.safe().throws())
        .annotate("YAML::Node", |it| it.safe_iter())
        .annotate("YAML::Node::Node(const YAML::Node &)", |it| it.safe())
        .annotate("YAML::Node::as", |it| it.safe().throws())
        .annotate(index, |it| it.safe().throws().rename("get"))
        .build()?;
    println!("cargo::rustc-link-lib=yaml-cpp");
    Ok(())
}
