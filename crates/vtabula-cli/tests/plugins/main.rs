//! `list`, `show` and `diff` on plugins. The fixtures are libraries that hold descriptions as the first
//! release wrote them.

#[path = "../support/mod.rs"]
mod support;

use serde_json::json;
use support::Sandbox;

const STORED: &str = include_str!("../../../../tests/plugins/stored/version_1.txt");

/// Builds `name.so` with the stored descriptions, after replacing some of their text. Loading it would
/// end the process.
fn build(sandbox: &Sandbox, name: &str, edits: &[(&str, &str)]) {
    let edit = |text: String, &(old, new): &(&str, &str)| {
        assert!(text.contains(old));
        text.replace(old, new)
    };
    let text = edits.iter().fold(STORED.to_owned(), edit).replace("\n\n", "\n\0\0");
    let bytes =
        Vec::from_iter(format!("\0{text}\0").bytes().map(|byte| byte.to_string())).join(",");
    let trap = "__attribute__((constructor)) static void trap(void) { __builtin_trap(); }";
    sandbox.write("plugin.c", format!("const char descriptions[] = {{{bytes}}};\n{trap}"));
    sandbox.ok(&format!("cc -shared -fPIC -s plugin.c -o {name}.so"));
}

fn with_old_plugin() -> Sandbox {
    let sandbox = Sandbox::new();
    build(&sandbox, "old", &[]);
    sandbox
}

#[test]
fn list_names_functions_and_interfaces() {
    let sandbox = with_old_plugin();
    let listed = sandbox.ok("vtabula list old.so --name VOICE");
    let expected = "Plugin  x86_64-linux-gnu, 64-bit little-endian\n  \
                    fn voice(u32, f32) -> Box<dyn Voice>\n  interface Voice: Send  7 methods\n";
    assert!(listed.ends_with(expected), "{listed}");

    let plugin = &sandbox.json("vtabula list old.so --json")["files"][0]["plugin"];
    assert_eq!(plugin["functions"].as_array().unwrap().len(), 20);
    let reset =
        json!({"name": "reset", "declaration": "fn reset(&mut self)", "has_default": false});
    assert_eq!(
        (&plugin["types"][0]["kind"], &plugin["types"][0]["members"][1]),
        (&json!("interface"), &reset)
    );
}

#[test]
fn show_gives_a_declaration() {
    let sandbox = with_old_plugin();
    assert_eq!(
        sandbox.ok("vtabula show old.so api::Counter"),
        "interface Counter: Send + Sync\n  0  fn add(&self, usize) -> usize\n  1  fn reset(&mut self)\n"
    );
    assert_eq!(
        sandbox.ok("vtabula show old.so Options"),
        "struct Options\n  width: u32\n  height: u32\n"
    );
    assert_eq!(sandbox.ok("vtabula show old.so fail"), "fn fail(Failure)\n");
    assert!(sandbox.ok("vtabula show old.so Tool").contains("-> String  has a default body\n"));
    sandbox.refused("vtabula show old.so Absent");
}

#[test]
fn diff_accepts_growth_both_ways() {
    let sandbox = with_old_plugin();
    build(
        &sandbox,
        "new",
        &[("  fn reset(&mut self)\n", "  fn reset(&mut self)\n  default fn get(&self) -> usize\n")],
    );
    assert_eq!(
        sandbox.ok("vtabula diff old.so new.so"),
        "Harmless\n  interface `Counter` has gained `fn get(&self) -> usize`, with a default body\n\n\
         A host of the old plugin accepts the new one: 20 functions compared.\n"
    );
    assert_eq!(sandbox.json("vtabula diff new.so old.so --json")["verdict"], "compatible");
}

#[test]
fn diff_names_each_break_once() {
    let sandbox = with_old_plugin();
    build(
        &sandbox,
        "new",
        &[("fn reset(&mut self)", "fn reset(&self)"), ("fn edition(", "fn version(")],
    );
    let ran = sandbox.run("vtabula diff old.so new.so");
    assert_eq!(ran.status, 1);
    assert_eq!(
        ran.stdout,
        "Breaks\n  method `Counter::reset` differs: the old plugin has `fn reset(&mut self)`, the new one \
         has `fn reset(&self)`\n  `fn edition() -> &'static str` is gone\n\n\
         Harmless\n  `fn version() -> &'static str` is new\n\n\
         A host of the old plugin refuses 6 of 20 functions: can_change, counter, echo_shared, shared, voice, edition.\n"
    );
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let sandbox = with_old_plugin();
    build(&sandbox, "later", &[("description 1", "description 2")]);
    build(&sandbox, "other", &[("vtabula plugin", "another plugin")]);
    assert!(
        sandbox
            .refused("vtabula diff old.so later.so")
            .contains("later.so: its plugin description has version 2")
    );
    assert!(
        sandbox
            .refused("vtabula diff old.so other.so")
            .contains("old.so is a plugin, but other.so is not")
    );
    assert!(
        sandbox.refused("vtabula diff old.so old.so --ignore Tool").contains("not for plugins")
    );
    sandbox.ok("head -c -100 old.so > cut.so");
    assert!(sandbox.refused("vtabula diff old.so cut.so").contains("cut.so is incomplete"));
    assert!(sandbox.run("vtabula list later.so").stderr.contains("has version 2"));
}
