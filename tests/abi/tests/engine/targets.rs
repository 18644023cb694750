//! Target triples, as Rust and clang write them.

use vtabula_abi::Target;

#[test]
fn triples_name_their_targets() {
    for target in Target::ALL {
        assert_eq!(target.to_string().parse(), Ok(target));
    }
    for (triple, target) in [
        ("x86_64-linux-gnu", Target::X86_64_LINUX),
        ("x86_64-unknown-linux-musl", Target::X86_64_LINUX),
        ("amd64-unknown-freebsd14.1", Target::X86_64_LINUX),
        ("i386-pc-linux-gnu", Target::I686_LINUX),
        ("aarch64-linux-android21", Target::AARCH64_LINUX),
        ("x86_64-apple-macosx10.15.0", Target::X86_64_APPLE),
        ("aarch64-apple-ios-sim", Target::AARCH64_APPLE),
        ("x86_64-pc-windows-msvc19.33.0", Target::X86_64_MSVC),
        ("i686-win7-windows-msvc", Target::I686_MSVC),
        ("arm64-windows", Target::AARCH64_MSVC),
    ] {
        assert_eq!(triple.parse(), Ok(target), "{triple}");
    }
}

#[test]
fn targets_with_other_rules_are_refused() {
    for triple in [
        "x86_64-pc-windows-gnu",
        "x86_64-pc-windows-gnullvm",
        "x86_64-w64-mingw32",
        "x86_64-unknown-linux-gnux32",
        "aarch64-unknown-linux-gnu_ilp32",
        "aarch64_be-unknown-linux-gnu",
        "aarch64-unknown-fuchsia",
        "arm64ec-pc-windows-msvc",
        "i686-linux-android",
        "i686-apple-darwin",
        "wasm32-unknown-unknown",
        "x86_64",
        "",
    ] {
        let message = triple.parse::<Target>().unwrap_err().to_string();
        assert!(
            message.contains(&format!("{triple:?}")) && message.contains("x86_64-pc-windows-msvc")
        );
    }
}
