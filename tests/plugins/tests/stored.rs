//! Today's host and macros, against what format version 1 was when it was released.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;

use plugin_tests::{call, path};
use vtabula::plugin::{Bag, Error, Plugin};
use vtabula::{Stable, interface};
use vtabula_description::{Description, compare, find};

fn todays_descriptions() -> Vec<Description> {
    find(&std::fs::read(path("first")).unwrap()).unwrap()
}

#[test]
fn stored_descriptions_agree_with_todays() {
    let todays = todays_descriptions();
    let stored = include_str!("../stored/version_1.txt").split_inclusive("\n\n");
    let stored = Vec::from_iter(stored.map(|text| Description::parse(text.trim_end()).unwrap()));
    assert_eq!(stored.len(), 20);
    for mut stored in stored {
        let today =
            todays.iter().find(|today| today.function.name == stored.function.name).unwrap();
        if !cfg!(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu")) {
            stored.target.clone_from(&today.target);
        }
        assert_eq!(compare(today, &stored).mismatches, []);
    }
}

#[derive(Stable)]
enum Mode<'a> {
    Quiet,
    Named { letter: char, word: &'a str },
}

#[interface(stable)]
trait Log {
    fn write(&self, line: &str);
}

impl Log for RefCell<String> {
    fn write(&self, line: &str) {
        self.borrow_mut().push_str(line);
    }
}

#[interface(stable)]
trait Filter {
    fn gain(&self) -> f32;
    fn apply(&mut self, samples: &mut [f32]) -> Result<usize, String>;
    fn report(
        &self,
        mode: Mode,
        log: &dyn Log,
        wide: u128,
        change: &dyn Fn(u128) -> u128,
    ) -> String;
    fn rename(&self, name: &mut String);
    fn fail(&self) {}
    fn latency(&self) -> usize {
        7
    }
}

/// Builds a library with the C plugin's code, in a folder that the tests share.
fn compile(name: &str, arguments: &[&str]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugins in C");
    std::fs::create_dir_all(&folder).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-O1", "stored/version_1.c", "-o"]).arg(folder.join(name));
    compiler.arg(format!("-DTARGET={:?}", todays_descriptions()[0].target));
    assert!(compiler.arg("-L").arg(&folder).args(arguments).status().unwrap().success());
    folder.join(name)
}

fn load(library: PathBuf) -> Result<Plugin, Error> {
    // SAFETY: it follows the specification.
    unsafe { Plugin::load(library) }
}

#[test]
fn a_plugin_finds_its_neighbour_only_if_it_asks_to() {
    let folder = compile("libneighbour.so", &[]).parent().unwrap().to_owned();
    let link = "-Wl,--no-as-needed,-lneighbour";
    let error = load(compile("lost.so", &[link])).unwrap_err().to_string();
    assert!(error.contains("lost.so: libneighbour.so: cannot open shared object file"), "{error}");
    load(compile("found.so", &[link, "-Wl,-rpath,$ORIGIN"])).unwrap();
    let mut files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    assert!(files.all(|file| file.extension().unwrap() == "so"), "no copy is left");
}

#[test]
fn a_plugin_in_c_follows_the_specification() {
    let plugin = load(compile("version_1.so", &[])).unwrap();
    let make = plugin.function::<fn(f32) -> Box<dyn Filter>>("make_filter").unwrap();
    let counts = || call!(plugin, counts() -> (usize, usize, usize), ());

    let (mut filter, mut samples) = (make.call((2.0,)), [1.0, 1.5]);
    assert_eq!((filter.apply(&mut samples), samples), (Ok(2), [2.0, 3.0]));
    assert_eq!(filter.apply(&mut []), Err("no samples".to_owned()));
    let (log, mode) = (RefCell::default(), Mode::Named { letter: '€', word: "logged" });
    assert_eq!(filter.report(mode, &log, 3 << 64 | 4, &|wide| wide * 2), "1 20ac 6 8");
    assert_eq!(log.take(), "logged");
    let mut name = "Rust".to_owned();
    filter.rename(&mut name);
    assert_eq!((&*name, filter.latency()), ("C", 7));
    let payload = catch_unwind(AssertUnwindSafe(|| filter.fail())).unwrap_err();
    assert_eq!(*payload.downcast::<String>().unwrap(), "from C");
    assert_eq!(counts(), (1, 0, 1));

    let bag: Bag<dyn Filter> = [filter, make.call((3.0,)), make.call((4.0,))].into_iter().collect();
    assert_eq!(bag.batch().gain().into_vec(), [2.0, 3.0, 4.0]);
    assert_eq!(counts(), (0, 1, 3), "one call crosses for the whole array");
    drop(bag);
    assert_eq!(counts(), (0, 1, 0));
}
