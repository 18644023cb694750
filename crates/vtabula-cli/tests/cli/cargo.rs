use serde_json::json;

use crate::calls::CALLGRIND;
use crate::manual::sources_of;
use crate::support::Sandbox;

/// Keeps the settings of the build that runs the tests out of the one that they run.
const CARGO: &str = "env -u CARGO_TARGET_DIR -u CARGO_BUILD_TARGET -u RUSTFLAGS cargo vtabula";

fn package(targets: &str) -> Sandbox {
    let sandbox = sources_of("dispatch.md");
    sandbox.write(
        "Cargo.toml",
        format!("[package]\nname = 'shelf'\nedition = '2024'\n[workspace]\n{targets}"),
    );
    sandbox
}

#[test]
fn builds_and_inspects_the_package() {
    let sandbox = package(
        "[[bin]]\nname = 'books'\npath = 'books.rs'\n[[bin]]\nname = 'pets'\npath = 'pets.rs'",
    );
    sandbox.write("build.rs", "fn main() {}");
    let files = &sandbox.json(&format!("{CARGO} list --json"))["files"];
    let built = ["books", "pets"].map(|name| sandbox.path("target/debug").join(name));
    assert_eq!(
        json!([files[0]["path"], files[1]["path"], files[2]]),
        json!([built[0], built[1], null])
    );

    assert!(sandbox.refused(&format!("{CARGO} show EBook")).contains("--bin books, --bin pets"));
    let shown = sandbox.json(&format!("{CARGO} show EBook --bin books --json"));
    assert_eq!(shown["vtables"][0]["type"], "books::EBook");
    let released = sandbox.json(&format!("{CARGO} list --release --bin pets --json"));
    assert_eq!(released["files"][0]["path"], json!(sandbox.path("target/release/pets")));
    sandbox.ok(&format!("{CARGO} report --bin books -o books.html && test -s books.html"));

    sandbox.ok(&format!("{CALLGRIND} target/debug/books"));
    let calls = format!("{CARGO} calls --bin books --profile dev --profile-file run.cg --json");
    assert_eq!(sandbox.json(&calls)["profile"]["profiler"], "callgrind");
    let mistaken = sandbox.refused(&format!("{CARGO} calls --bin books --profile run.cg"));
    assert!(mistaken.contains("write --profile-file run.cg"), "{mistaken}");
}

#[test]
fn a_library_is_read_without_its_dependencies() {
    let sandbox = package("[dependencies]\nhelper.path = 'helper'");
    sandbox.write("helper/Cargo.toml", "[package]\nname = 'helper'").write("helper/src/lib.rs", "");
    sandbox.write(
        "src/lib.rs",
        "#[derive(Debug)] pub struct Tag(u16);
        pub fn erase(tag: &Tag) -> &dyn std::fmt::Debug { tag }",
    );
    let listed = sandbox.json(&format!("{CARGO} list --name Tag --json"));
    assert_eq!(json!([listed["files"][0]["kind"], listed["files"][1]]), json!(["archive", null]));
    assert_eq!(
        json!([listed["vtables"][0]["type"], listed["vtables"][0]["size"]]),
        json!(["shelf::Tag", 2])
    );
}

#[test]
fn a_failed_build_shows_the_compilers_message() {
    let sandbox = package("");
    sandbox.write("src/main.rs", "fn main() { missing() }");
    let message = sandbox.refused(&format!("{CARGO} list"));
    assert!(message.contains("cannot find function `missing`"), "{message}");
    assert!(message.ends_with("error: the build failed\n"), "{message}");
}

#[test]
fn a_procedural_macro_among_the_dependencies_is_no_product() {
    let sandbox = package(
        "[[bin]]\nname = 'books'\npath = 'books.rs'\n[dependencies]\nhelper.path = 'helper'",
    );
    sandbox.write("helper/Cargo.toml", "[package]\nname = 'helper'\n[lib]\nproc-macro = true");
    sandbox.write("helper/src/lib.rs", "");
    let shown = sandbox.json(&format!("{CARGO} show EBook --bin books --json"));
    assert_eq!(shown["vtables"][0]["type"], "books::EBook");
}
