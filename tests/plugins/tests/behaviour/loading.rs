use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use plugin_api::objects::{Node, Shared};
use plugin_api::voices::Voice;
use plugin_tests::{call, load, path};
use vtabula::plugin::{Bag, Error, InUse, Plugin};

use crate::tree;

/// A path in an empty folder of its own.
fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("plugin {name} é"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder.join(format!("{name}.bin"))
}

fn load_bytes(file: &Path, bytes: &[u8]) -> Result<Plugin, Error> {
    fs::write(file, bytes).unwrap();
    // SAFETY: the code is that of the tests' plugins.
    unsafe { Plugin::load(file) }
}

/// The second plugin with each `old` replaced by `new`, which is as long.
fn edited(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = fs::read(path("second")).unwrap();
    for at in Vec::from_iter(memmem::find_iter(&bytes, old)) {
        bytes[at..at + new.len()].copy_from_slice(new.as_bytes());
    }
    bytes
}

fn unload(plugin: Plugin) -> Result<(), InUse> {
    // SAFETY: the tests keep no `&'static` of a plugin's, and it has no threads.
    unsafe { plugin.unload() }
}

#[test]
fn a_rebuilt_file_gives_new_code_while_old_objects_keep_theirs() {
    let file = scratch("reload");
    let old = load_bytes(&file, &fs::read(path("first")).unwrap()).unwrap();
    let (mut object, edition) = (tree(&old, "edition"), call!(old, edition() -> &'static str, ()));
    let make = old.function::<fn(&str) -> Box<dyn Node>>("tree").unwrap();
    drop(old);

    // This overwrites the file in place.
    let new = load_bytes(&file, &fs::read(path("second")).unwrap()).unwrap();
    object.adopt(tree(&new, "edition"));
    assert_eq!((edition, call!(new, edition() -> &'static str, ())), ("first", "second"));
    assert_eq!([object.name(), object.children()[0].name()], ["edition one", "edition two"]);
    assert_eq!(make.call(("edition",)).name(), "edition one");
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn unloading_is_refused_while_anything_lives() {
    let plugin = load("first");
    let function = plugin.function::<fn(u32, f32) -> Box<dyn Voice>>("voice").unwrap();
    let bag: Bag<dyn Voice> =
        [function.call((0, 1.0)), function.call((1, 0.0))].into_iter().collect();
    let shared = call!(plugin, shared(&str) -> Shared, ("shared",));
    let mut other = tree(&load("second"), "other");
    other.adopt(tree(&plugin, "passed on"));

    let refused = |plugin, objects, functions| {
        let in_use = unload(plugin).unwrap_err();
        assert_eq!((in_use.objects, in_use.functions), (objects, functions));
        in_use.plugin
    };
    let plugin = refused(plugin, 5, 1);
    drop(function);
    let plugin = refused(plugin, 5, 0);
    drop((bag, shared));
    let plugin = refused(plugin, 1, 0);
    // Given back to the plugin, it no longer counts by itself.
    let mut parent = tree(&plugin, "parent");
    parent.adopt(other.release().unwrap());
    let plugin = refused(plugin, 1, 0);
    drop(parent);
    unload(plugin).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn unloading_unmaps_the_library_and_dropping_does_not() {
    let (file, bytes) = (scratch("unmap"), fs::read(path("second")).unwrap());
    // Backtraces, debuggers and profilers read the copy that is mapped.
    let mapped_copy = || {
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        let line = maps.lines().find(|line| line.contains("/unmap.bin."))?;
        Some(PathBuf::from(&line[line.find('/')?..]))
    };
    let plugin = load_bytes(&file, &bytes).unwrap();
    let copy = mapped_copy().unwrap();
    assert!(fs::read(&copy).unwrap() == bytes);
    unload(plugin).unwrap();
    assert!(mapped_copy().is_none() && !copy.exists());
    drop(load_bytes(&file, &bytes).unwrap());
    assert!(mapped_copy().is_some());
}

#[test]
fn a_missing_file_or_function_is_named() {
    // SAFETY: there is no such file.
    let error = unsafe { Plugin::load("no/such/file") }.unwrap_err();
    assert!(
        matches!(&error, Error::Read { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound)
    );
    assert!(error.to_string().starts_with("cannot read no/such/file: "));

    let plugin = load("second");
    let names = ["append", "edition", "tree", "voice", "weigh", "workbench"];
    assert_eq!(Vec::from_iter(plugin.functions()), names);
    for name in ["tre", "", "tree\0"] {
        let message = plugin.function::<fn()>(name).unwrap_err().to_string();
        let expected = format!("no function `{name}`; it has `{}`", names.join("`, `"));
        assert!(message.ends_with(&expected), "{message}");
    }
}

#[test]
fn other_files_are_no_plugins() {
    let file = scratch("other");
    let program = fs::read(std::env::current_exe().unwrap()).unwrap();
    for bytes in [&b""[..], b"some text", &program, &edited("vtabula_1_", "vtabula_x_")] {
        let error = load_bytes(&file, bytes).unwrap_err();
        assert!(matches!(error, Error::NotAPlugin { .. }), "{error}");
    }
}

#[test]
fn another_target_or_version_is_named() {
    let file = scratch("target");
    let error = load_bytes(&file, &edited("-bit little-endian", "-bit middle-endian")).unwrap_err();
    assert!(matches!(&error, Error::Target { plugin, .. } if plugin.ends_with("middle-endian")));

    let error = load_bytes(&file, &edited("description 1\n", "description 7\n")).unwrap_err();
    assert!(
        error.to_string().ends_with("has version 7, and this vtabula reads version 1"),
        "{error}"
    );
}

#[test]
fn a_file_that_is_still_being_written_is_refused() {
    let (file, bytes) = (scratch("partial"), fs::read(path("second")).unwrap());
    let description = memmem::find(&bytes, b"\ntarget ").unwrap();
    for len in [64, description + 20, description + 4096] {
        assert!(load_bytes(&file, &bytes[..len]).is_err());
    }
}

/// The plugin's `std` has code to run when the thread ends: for a thread-local, or for its `Thread`.
#[test]
fn a_thread_that_called_a_plugin_may_end_after_it_is_unloaded() {
    type Kept = Option<Box<dyn Node>>;
    let uses: [fn(&Plugin); 2] = [
        |plugin| assert!(call!(plugin, thread_id() -> String, ()).starts_with("ThreadId")),
        |plugin| assert!(call!(plugin, keep_for_thread(Kept) -> Kept, (None,)).is_none()),
    ];
    for use_plugin in uses {
        let thread = std::thread::spawn(move || {
            let plugin = load("first");
            use_plugin(&plugin);
            unload(plugin)
        });
        thread.join().unwrap().unwrap();
    }
}
