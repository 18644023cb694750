fn main() {
    vtabula_bind::Builder::new("built").header("pet.h").class("home::Pet").build().unwrap();
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-lib=static=printed");
}
