fn main() -> Result<(), Box<dyn std::error::Error>> {
    let builder = vtabula_bind::Builder::new("steps").header("steps.h").class("Data").class("Item");
    let twins = ["calls", "numbers", "items", "list", "map"].map(|it| format!("measured_cpp_{it}"));
    twins.iter().fold(builder.function("step_in_cpp"), |it, name| it.function(name)).build()?;
    println!("cargo::rerun-if-changed=steps.cpp");
    Ok(cc::Build::new().cpp(true).std("c++17").file("steps.cpp").try_compile("twins")?)
}
