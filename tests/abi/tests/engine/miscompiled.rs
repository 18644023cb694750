//! Runs the two kinds of class that the generator sets aside because clang miscompiles them for MSVC.
//! If one of these tests fails, clang has been mended and the generator can keep that kind.

use std::fs;
use std::process::Command;

use abi_tests::oracle::clang::{CLANG, Unit};
use vtabula_abi::Target;

/// Compiles with the target's C++ ABI, then runs the result on this machine. Gives its exit status.
fn run(text: &str, target: Target) -> i32 {
    let ir = Unit::from_text(text, target).run(&["-fno-rtti", "-emit-llvm", "-o", "-"]).unwrap();
    // To an ELF linker, an `@` within a symbol starts its version.
    let parts = ir.split('"').enumerate();
    let parts =
        parts.map(|(at, part)| if at % 2 == 1 { part.replace('@', "_") } else { part.into() });
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("program.ll"), folder.path().join("program"));
    fs::write(&source, parts.collect::<Vec<_>>().join("\"")).unwrap();
    let built = Command::new(CLANG).arg("-w").arg(source).arg("-o").arg(&program).status().unwrap();
    assert!(built.success());
    Command::new(program).status().unwrap().code().unwrap()
}

/// `text` exits with the distance between two pointers that C++ requires to be equal. It derives from
/// `BASES`, which clang gets right in one order only.
fn assert_miscompiled(text: &str, wrong: &str, right: &str) {
    assert_eq!(run(&text.replace("BASES", wrong), Target::X86_64_LINUX), 0);
    assert_eq!(run(&text.replace("BASES", right), Target::X86_64_MSVC), 0);
    assert_ne!(run(&text.replace("BASES", wrong), Target::X86_64_MSVC), 0);
}

#[test]
fn a_vtordispex_thunk_misses_its_overrider() {
    let text = "
        struct A { virtual void *self() { return this; } };
        struct B : virtual A { B() {} void *self() override { return this; } };
        struct Pad { void *pad; };
        struct C : BASES {};
        struct D : virtual C {};
        int main() { D d; A *a = &d; B *b = &d; return (char *)b - (char *)a->self(); }";
    assert_miscompiled(text, "Pad, B", "B, Pad");
}

#[test]
fn a_shared_vftable_drops_a_covariant_slot() {
    let text = "
        struct Root { virtual void first() {} };
        struct A : Root { virtual A *self() { return this; } };
        struct Left : virtual A {};
        struct Right : virtual A { Right *self() override { return this; } };
        struct Pad { virtual void pad() {} };
        struct D : Pad, BASES { D *self() override { return this; } };
        int main() { D d; Right *right = &d; return (char *)right - (char *)right->self(); }";
    assert_miscompiled(text, "Left, Right", "Right, Left");
}
