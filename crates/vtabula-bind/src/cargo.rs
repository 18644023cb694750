//! Runs the generator from a build script.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::read::{STANDARD, Source};
use crate::{Bindings, Builder, Error, compiler};

impl Builder {
    /// For `build.rs`: writes `MODULE.rs` into `OUT_DIR`, compiles and links the support file, and
    /// has Cargo run the script again when any included file changes. If members could not be bound,
    /// one warning counts them and names the file that lists them.
    ///
    /// The compiler and its flags are those of the `cc` crate, so `CXX` and `CXXFLAGS` apply. Link
    /// the C++ library after this call.
    ///
    /// # Errors
    /// As [`generate`](Self::generate), or if the support file cannot be compiled. That is so, too,
    /// if the compiler puts a function in another slot than libclang did.
    pub fn build(&self) -> Result<Bindings, Error> {
        let folder = PathBuf::from(from_cargo("OUT_DIR")?);
        let file = |extension: &str| folder.join(format!("{}.{extension}", self.module));
        let mut request = self.clone();
        // The support file is compiled in another folder than the one that these start from.
        for header in request.headers.iter_mut().filter(|header| header.is_file()) {
            *header = std::path::absolute(&header).unwrap_or(header.clone());
        }
        request.target.get_or_insert(from_cargo("TARGET")?);
        request.package = from_cargo("CARGO_PKG_NAME")? + &from_cargo("CARGO_PKG_VERSION")?;

        let mut build = cc::Build::new();
        let tool = build.cpp(true).warnings(false).try_get_compiler().map_err(failed)?;
        for flag in self.compiler_flags(&tool) {
            build.flag(flag);
        }
        let empty = folder.join("vtabula_empty.cpp");
        write(&empty, "")?;
        request.flags = request.libclang_flags(&tool)?;
        let known: Vec<_> =
            request.flags.iter().filter_map(|flag| flag.strip_prefix("-I")).collect();
        let asked = compiler::ask(&build.try_get_compiler().map_err(failed)?, &empty, &known);
        request.flags.extend(asked);
        let bindings = request.generate()?;

        println!("cargo::rerun-if-env-changed=LIBCLANG_PATH");
        for input in &bindings.inputs {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        self.report(&bindings, &file("skipped.txt"))?;
        write(&file("rs"), &bindings.rust)?;
        write(&file("cpp"), &bindings.support)?;
        if request.flags.iter().any(|flag| flag == "-stdlib=libc++") {
            build.cpp_link_stdlib("c++");
        }
        let object = compile(&build, &file("cpp"), &bindings, &request.flags)?;
        build.object(object).try_compile(&format!("vtabula_{}", self.module)).map_err(failed)?;
        Ok(bindings)
    }

    /// What the support file is compiled with, before the flags of the environment.
    fn compiler_flags(&self, tool: &cc::Tool) -> Vec<String> {
        let flags = [&[STANDARD.to_owned()], &self.flags[..]].concat();
        if !tool.is_like_msvc() {
            // Line tables serve a backtrace through a shim. Describing every type of the headers
            // would take a sixth longer.
            let has_debug_information = env::var("DEBUG").is_ok_and(|level| level != "false");
            let mut all = Vec::new();
            if has_debug_information {
                all.push("-g1".to_owned());
            }
            all.extend(flags);
            all.push(PACKAGE_FOLDER.to_owned());
            return all;
        }
        let mut translated = vec!["/EHsc".to_owned()];
        translated.extend(compiler::for_msvc(&flags, tool.is_like_clang_cl()));
        if tool.is_like_clang_cl() {
            translated.push(format!("/clang:{PACKAGE_FOLDER}"));
        }
        translated
    }

    /// The builder's flags among those that `tool` has already, in the order that it takes them.
    fn libclang_flags(&self, tool: &cc::Tool) -> Result<Vec<String>, Error> {
        let as_gnu = |words: &[String]| {
            if tool.is_like_msvc() { compiler::from_msvc(words) } else { words.to_vec() }
        };
        let [leading, following] =
            compiler::arguments(tool).map(|words| compiler::meaningful(&as_gnu(&words)));
        // The builder's own `-std` comes after one within `CXX`, and so does the default.
        let own = [vec![STANDARD.to_owned()], as_gnu(&self.flags)].concat();
        Ok([
            self.understood(leading)?,
            own,
            self.understood(following)?,
            vec![PACKAGE_FOLDER.to_owned()],
        ]
        .concat())
    }

    /// `flags` without those that libclang refuses, such as an `-m` that only GCC knows.
    fn understood(&self, mut flags: Vec<String>) -> Result<Vec<String>, Error> {
        let may_be_refused =
            |flag: &&String| ["-m", "-f", "-O"].iter().any(|start| flag.starts_with(start));
        let accepts =
            |flags: &[String]| Source::new(&[], self.target.as_deref(), flags)?.has_valid_flags();
        let doubtful: Vec<_> = flags.iter().filter(may_be_refused).cloned().collect();
        if !doubtful.is_empty() && !accepts(&doubtful)? {
            for flag in doubtful {
                if !accepts(std::slice::from_ref(&flag))? {
                    flags.retain(|other| *other != flag);
                }
            }
        }
        Ok(flags)
    }

    /// Writes what was left out to `list`, and warns of what could not be bound.
    fn report(&self, bindings: &Bindings, list: &Path) -> Result<(), Error> {
        let lines = bindings.skipped.iter().chain(&bindings.omitted).map(|one| format!("{one}\n"));
        write(list, &lines.collect::<String>())?;
        for skipped in bindings.skipped.iter().filter(|skipped| skipped.is_named) {
            println!("cargo::warning={skipped}");
        }
        let count = bindings.skipped.len();
        if count > 0 {
            let noun = if count == 1 { "declaration" } else { "declarations" };
            println!(
                "cargo::warning=module `{}`: {count} {noun} could not be bound; see {}",
                self.module,
                list.display()
            );
        }
        Ok(())
    }
}

/// Compiles the support file at `source`, unless nothing that goes into that has changed since the last
/// run. Gives the object file. `view` is libclang's flags, which hold what the compiler said of itself.
fn compile(
    build: &cc::Build,
    source: &Path,
    bindings: &Bindings,
    view: &[String],
) -> Result<PathBuf, Error> {
    let command = build.try_get_compiler().map_err(failed)?.to_command();
    let command: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
    let state = |file: &PathBuf| fs::metadata(file).map(|it| (it.len(), it.modified().ok())).ok();
    let headers: Vec<_> = bindings.inputs.iter().map(|file| (file, state(file))).collect();
    let recipe = format!("{command:?}\n{view:?}\n{headers:?}\n{}", bindings.support);
    let (record, object) = (source.with_extension("recipe"), source.with_extension("o"));
    if object.exists() && fs::read_to_string(&record).is_ok_and(|last| last == recipe) {
        return Ok(object);
    }
    // An interrupted run must not leave a new object beside an old recipe.
    write(&record, "")?;
    let compiled = build.clone().file(source).try_compile_intermediates().map_err(failed)?;
    fs::rename(&compiled[0], &object)
        .map_err(|error| Error::Build(format!("cannot write {object:?}: {error}")))?;
    write(&record, &recipe)?;
    Ok(object)
}

/// Headers may include others by their path in the package. It is searched last, so that a file
/// such as `version` does not shadow the standard header.
const PACKAGE_FOLDER: &str = "-idirafter.";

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
