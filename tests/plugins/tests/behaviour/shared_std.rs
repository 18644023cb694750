//! A plugin that links `std` as a shared library, whose code ignores a `#[global_allocator]`.

use std::env::consts::DLL_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use plugin_tests::call;
use vtabula::plugin::Plugin;

const SOURCE: &str = r#"
vtabula::use_host_allocator!();

#[vtabula::export]
fn shout(text: String, output: &mut String) -> String {
    *output += &text.to_uppercase();
    format!("{text}!")
}
"#;

/// The builds of vtabula in `folder`, the newest first.
fn builds_of_vtabula(folder: &Path) -> Vec<PathBuf> {
    let is_build = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libvtabula-") && name.ends_with(".rlib")
    };
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut builds = Vec::from_iter(files.filter(is_build));
    builds.sort_by_key(|path| std::cmp::Reverse(path.metadata().unwrap().modified().unwrap()));
    builds
}

#[test]
fn it_keeps_to_the_systems_allocator() {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared_std.rs");
    let library = source.with_file_name(format!("shared_std{DLL_SUFFIX}"));
    std::fs::write(&source, SOURCE).unwrap();
    let folder = std::env::current_exe().unwrap().parent().unwrap().to_owned();
    let compile = |vtabula: &PathBuf| {
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=cdylib", "-Cprefer-dynamic", "-O"]);
        rustc.arg(format!("--extern=vtabula={}", vtabula.display())).arg("-L").arg(&folder);
        rustc.arg(&source).arg("-o").arg(&library).status().unwrap().success()
    };
    // Some builds may lack the feature `plugin`.
    assert!(builds_of_vtabula(&folder).iter().any(compile));

    // SAFETY: the plugin has no unsafe code.
    let plugin = unsafe { Plugin::load(library) }.unwrap();
    let mut output = String::from("A");
    let shouted = call!(plugin, shout(String, &mut String) -> String, ("b".into(), &mut output));
    assert_eq!((&*output, &*shouted), ("AB", "b!"));
}
