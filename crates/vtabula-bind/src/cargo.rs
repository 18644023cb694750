//! Runs the generator from a build script.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::read::STANDARD;
use crate::{Bindings, Builder, Error};

/// Flags that change what a header means, with their value attached or as the next word.
const WITH_VALUE: [&str; 7] = ["-I", "-D", "-U", "-isystem", "-include", "-isysroot", "--sysroot"];
/// The same, always in one word.
const ALONE: [&str; 8] = [
    "-std=",
    "-stdlib=",
    "-nostdinc",
    "-resource-dir=",
    "-fno-rtti",
    "-fno-exceptions",
    "-fshort-",
    "-fpack-struct",
];

impl Builder {
    /// For `build.rs`: writes `MODULE.rs` into `OUT_DIR`, compiles and links the support file, and
    /// has Cargo run the script again when any included file changes.
    ///
    /// The compiler and its flags are those of the `cc` crate, so `CXX` and `CXXFLAGS` apply. Link
    /// the C++ library after this call.
    ///
    /// # Errors
    /// As [`generate`](Self::generate), or if the support file cannot be compiled.
    pub fn build(&self) -> Result<Bindings, Error> {
        let folder = PathBuf::from(from_cargo("OUT_DIR")?);
        let mut compiler = cc::Build::new();
        compiler.cpp(true).warnings(false).include(".");
        let tool = compiler.try_get_compiler().map_err(failed)?;
        let inherited = tool.args().iter().map(|flag| flag.to_string_lossy().into_owned());

        // As on the compiler's command line, the environment's flags come last.
        let mut request = self.clone();
        request.flags.extend(meaningful(inherited));
        request.target.get_or_insert(from_cargo("TARGET")?);
        request.package = from_cargo("CARGO_PKG_NAME")? + &from_cargo("CARGO_PKG_VERSION")?;
        let bindings = request.generate()?;

        println!("cargo::rerun-if-env-changed=LIBCLANG_PATH");
        for input in &bindings.inputs {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        for skipped in bindings.skipped.iter().filter(|skipped| skipped.is_named) {
            println!("cargo::warning={skipped}");
        }
        let support = folder.join(format!("{}.cpp", self.module));
        write(&folder.join(format!("{}.rs", self.module)), &bindings.rust)?;
        write(&support, &bindings.support)?;

        compiler.flag(if tool.is_like_msvc() { "/std:c++17" } else { STANDARD }).flags(&self.flags);
        if request.flags.iter().any(|flag| flag == "-stdlib=libc++") {
            compiler.cpp_link_stdlib("c++");
        }
        compiler.file(support).try_compile(&format!("vtabula_{}", self.module)).map_err(failed)?;
        Ok(bindings)
    }
}

/// The flags that libclang must see as well. The rest may be ones that only GCC knows.
fn meaningful(mut flags: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    while let Some(flag) = flags.next() {
        if WITH_VALUE.contains(&flag.as_str()) {
            kept.push(flag);
            kept.extend(flags.next());
        } else if WITH_VALUE.iter().chain(&ALONE).any(|start| flag.starts_with(start)) {
            kept.push(flag);
        }
    }
    kept
}

fn from_cargo(name: &str) -> Result<String, Error> {
    env::var(name).map_err(|_| {
        Error::Request(format!("{name} is not set: call `build` from build.rs, or use `generate`"))
    })
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    fs::write(path, text).map_err(|error| Error::Build(format!("cannot write {path:?}: {error}")))
}

fn failed(error: cc::Error) -> Error {
    Error::Build(format!("cannot compile the support file: {error}"))
}
