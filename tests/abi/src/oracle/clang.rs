//! Runs clang.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use vtabula_abi::{Class, Target};

use crate::source;

/// The compiler that is the oracle.
pub const CLANG: &str = "clang++-19";

/// A source file that makes clang lay out each class and emit its tables.
pub struct Unit {
    folder: TempDir,
    target: Target,
}

/// All that clang says about a [`Unit`].
pub struct Output {
    /// From `-fdump-record-layouts`.
    pub records: String,
    /// From `-fdump-vtable-layouts`.
    pub tables: String,
    /// LLVM IR.
    pub ir: String,
}

impl Unit {
    /// Writes the hierarchies to one file.
    pub fn new<'a>(hierarchies: impl IntoIterator<Item = &'a [Class]>, target: Target) -> Self {
        Self::from_text(&hierarchies.into_iter().map(text).collect::<String>(), target)
    }

    /// Writes the text to a file, after [`source::PRELUDE`].
    pub fn from_text(text: &str, target: Target) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        fs::write(folder.path().join("unit.cpp"), [source::PRELUDE, text].concat())
            .expect("a file");
        Self { folder, target }
    }

    /// Runs clang with these arguments, and gives what it prints or else its diagnostics.
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let output = Command::new(CLANG)
            .current_dir(&self.folder)
            .args(["-cc1", "-triple", self.target.triple(), "-std=c++20", "-fms-extensions", "-w"])
            .args([
                "-fno-access-control",
                "-disable-free",
                "-disable-llvm-passes",
                "-fno-caret-diagnostics",
                "unit.cpp",
            ])
            .args(arguments)
            .output()
            .unwrap_or_else(|error| panic!("cannot run {CLANG}: {error}"));
        let text = |bytes| String::from_utf8(bytes).expect("clang prints UTF-8");
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    /// The record layouts. Clang is kept from generating code, or it would dump each syntax tree too.
    pub fn records(&self) -> Result<String, String> {
        self.run(&["-fsyntax-only", "-fdump-record-layouts"])
    }

    pub(super) fn compile(&self) -> Result<Output, String> {
        let records = self.records()?;
        let tables = self.run(&["-fdump-vtable-layouts", "-emit-llvm", "-o", "unit.ll"])?;
        let ir = fs::read_to_string(self.folder.path().join("unit.ll")).expect("clang writes IR");
        Ok(Output { records, tables, ir })
    }
}

/// Clang lays out a class when its size is asked for, and its tables when a constructor needs them.
/// Microsoft's syntax for calling a constructor works on abstract classes too.
fn text(classes: &[Class]) -> String {
    let is_dynamic = source::is_dynamic(classes);
    let uses = classes.iter().map(|Class { name, .. }| {
        if is_dynamic {
            format!("int use{name}({name} *p) {{ p->{name}::{name}(); return sizeof *p; }}\n")
        } else {
            format!("static_assert(sizeof({name}) + 1);\n")
        }
    });
    let definitions = if is_dynamic { source::inline_definitions } else { source::definitions };
    definitions(classes) + &uses.collect::<String>()
}
