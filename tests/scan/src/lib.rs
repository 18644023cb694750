//! Builds binaries for every format and target in a scratch folder, and scans them.
//!
//! C++ sources include no headers, so no target needs a system root. Every failure is a panic.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use vtabula_scan::model::Vtable;
use vtabula_scan::{Binary, Model, Options, scan};

/// A compiler with a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// g++ and GNU ld, with the prefix of a cross compiler or an empty one.
    Gcc(&'static str),
    /// clang and lld, with a triple for Linux.
    Elf(&'static str),
    /// clang and lld, with `arm64` or `x86_64`.
    MachO(&'static str),
    /// clang and lld for the MSVC ABI, with `x86_64`, `i686` or `aarch64`.
    Msvc(&'static str),
}

impl Target {
    /// g++ for this machine.
    pub const GCC: Self = Self::Gcc("");
    /// clang for x86-64 Linux.
    pub const CLANG: Self = Self::Elf("x86_64-linux-gnu");

    /// The target's triple.
    pub fn triple(self) -> String {
        match self {
            Self::Gcc("") => "x86_64-linux-gnu".into(),
            Self::Gcc(prefix) => prefix.trim_end_matches('-').into(),
            Self::Elf(triple) => triple.into(),
            Self::MachO(arch) => format!("{arch}-apple-macos13"),
            Self::Msvc(arch) => format!("{arch}-pc-windows-msvc"),
        }
    }

    /// The command that compiles C++.
    pub fn compiler(self) -> String {
        match self {
            Self::Gcc(prefix) => format!("{prefix}g++ -w -fPIC"),
            Self::Msvc(_) => {
                format!("clang++-19 -w --target={} -fno-sized-deallocation", self.triple())
            }
            _ => format!("clang++-19 -w --target={} -fPIC", self.triple()),
        }
    }
}

/// A scratch folder.
pub struct Workshop(TempDir);

impl Default for Workshop {
    fn default() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }
}

impl Workshop {
    /// A new folder that holds one file.
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let workshop = Self::default();
        workshop.write(name, contents);
        workshop
    }

    /// The path of a file in the folder; an absolute `name` stays as it is.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).expect("a writable folder");
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).expect("a readable file")
    }

    /// Runs a line of bash in the folder, and returns what it prints.
    pub fn run(&self, line: &str) -> String {
        let mut bash = Command::new("bash");
        let output = bash.args(["-eo", "pipefail", "-c", line]).current_dir(&self.0).output();
        let output = output.expect("bash");
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Compiles `source` to the object file `output`.
    pub fn compile(&self, target: Target, source: &str, flags: &str, output: &str) {
        self.run(&format!("{} {flags} -c {source} -o {output}", target.compiler()));
    }

    /// Links `objects` into the shared library `output`. `flags` are in the linker's own syntax.
    pub fn link(&self, target: Target, objects: &str, flags: &str, output: &str) {
        self.run(&match target {
            Target::Gcc(prefix) => format!("{prefix}ld -shared {objects} {flags} -o {output}"),
            Target::Elf(_) => format!("ld.lld-19 -shared {objects} {flags} -o {output}"),
            Target::MachO(arch) => format!(
                "ld64.lld-19 -dylib -arch {arch} -platform_version macos 13 13 \
                 -undefined dynamic_lookup {objects} {flags} -o {output}"
            ),
            Target::Msvc(arch) => {
                self.build_msvc_runtime(arch);
                let runtime = format!("runtime-{arch}.obj runtime-{arch}.lib");
                format!("lld-link-19 -dll -noentry -nodefaultlib {objects} {runtime} {flags} -out:{output}")
            }
        });
    }

    /// The little that classes need of Microsoft's runtime.
    fn build_msvc_runtime(&self, arch: &'static str) {
        if self.path(format!("runtime-{arch}.lib")).exists() {
            return;
        }
        let (machine, delete) = match arch {
            "i686" => ("i386", "??3@YAXPAX@Z"),
            "aarch64" => ("arm64", "??3@YAXPEAX@Z"),
            _ => ("i386:x86-64", "??3@YAXPEAX@Z"),
        };
        self.write("runtime.def", format!("LIBRARY runtime.dll\nEXPORTS\n_purecall\n{delete}\n"));
        self.write("runtime.cpp", r#"void *type_info __asm__("??_7type_info@@6B@");"#);
        self.compile(Target::Msvc(arch), "runtime.cpp", "", &format!("runtime-{arch}.obj"));
        self.run(&format!("llvm-dlltool-19 -m {machine} -d runtime.def -l runtime-{arch}.lib"));
    }

    /// The model of a file with one architecture, source lines included.
    pub fn scan(&self, name: &str) -> Model {
        let mut models = self.scan_all(name);
        assert_eq!(models.len(), 1);
        models.remove(0)
    }

    /// The model of each architecture of a file.
    pub fn scan_all(&self, name: &str) -> Vec<Model> {
        let binary =
            Binary::open(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        let images = binary.images().unwrap_or_else(|error| panic!("{name}: {error}"));
        images.iter().map(|image| scan(image, Options::default().with_sources())).collect()
    }
}

/// The first table of the type with this name, construction vtables aside.
pub fn table<'m>(model: &'m Model, name: &str) -> &'m Vtable {
    let is_it = |table: &&Vtable| table.type_name.as_deref() == Some(name) && !table.construction;
    model.vtables.iter().find(is_it).unwrap_or_else(|| {
        let names: Vec<_> = model.vtables.iter().map(|table| &table.type_name).collect();
        panic!("no table of {name} among {names:?}")
    })
}

/// The names in a table's function slots; `?` for one without a name.
pub fn function_names(table: &Vtable) -> Vec<&str> {
    let functions = table.slots.iter().filter(|slot| slot.kind.is_function());
    functions.map(|slot| slot.name.as_deref().unwrap_or("?")).collect()
}
