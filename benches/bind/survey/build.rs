//! Binds all polymorphic classes of each library into one module, and writes a table of counts.
//! It fails if a member is neither bound nor listed.
//! `SURVEY=icu` keeps to the packages with that in their name.

mod members;

use std::error::Error;
use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use vtabula_bind::Builder;

struct Library {
    package: &'static str,
    /// Library names, separated by spaces.
    link: &'static str,
    flags: &'static [&'static str],
    /// Parts of the paths of headers that do not compile, or need another package.
    excluded: &'static [&'static str],
}

const fn library(package: &'static str, link: &'static str) -> Library {
    Library { package, link, flags: &[], excluded: &[] }
}

const LIBRARIES: [Library; 13] = [
    library("libbox2d-dev", "box2d"),
    library("libcppunit-dev", "cppunit"),
    library("libicu-dev", "icuuc icui18n"),
    library("libjsoncpp-dev", "jsoncpp"),
    library("libleveldb-dev", "leveldb"),
    library("libprotobuf-dev", "protobuf"),
    library("libpugixml-dev", "pugixml"),
    Library { excluded: &["/lua/", "/customizable_util."], ..library("librocksdb-dev", "rocksdb") },
    library("libsnappy-dev", "snappy"),
    Library { flags: &["-I/usr/include/taglib"], ..library("libtag1-dev", "tag") },
    library("libtinyxml2-dev", "tinyxml2"),
    Library {
        excluded: &["/CountedPointer.", "/NetAccessors/Curl/"],
        ..library("libxerces-c-dev", "xerces-c")
    },
    library("libyaml-cpp-dev", "yaml-cpp"),
];

fn headers(library: &Library) -> Result<Vec<String>, Box<dyn Error>> {
    let files = Command::new("dpkg").args(["-L", library.package]).output()?.stdout;
    let is_header = |path: &&str| {
        path.starts_with("/usr/include/")
            && (path.ends_with(".h") || path.ends_with(".hpp"))
            && !library.excluded.iter().any(|part| path.contains(part))
    };
    Ok(String::from_utf8(files)?.lines().filter(is_header).map(str::to_owned).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::var("OUT_DIR")?;
    let (mut modules, mut rows) = (String::new(), String::new());
    println!("cargo::rerun-if-env-changed=SURVEY");
    let chosen = env::var("SURVEY").unwrap_or_default();
    for library in LIBRARIES.iter().filter(|library| library.package.contains(&chosen)) {
        let module = library.package.replace('-', "_");
        let headers = headers(library)?;
        let builder = headers.iter().fold(Builder::new(&module), Builder::header);
        let builder = builder.flags(library.flags.iter().copied());
        let mut classes = builder.polymorphic_classes()?;
        classes.retain(|(_, place)| headers.contains(&place.file));
        let bindings = classes.iter().fold(builder, |it, (name, _)| it.class(name)).build()?;
        library.link.split(' ').for_each(|name| println!("cargo::rustc-link-lib={name}"));

        let places = classes.iter().map(|(_, place)| place.clone()).collect();
        let members = members::count_accounted_for(&headers, library.flags, &places, &bindings)
            .map_err(|vanished| format!("{module}: {vanished}"))?;
        let failed = bindings.skipped.iter().filter(|skipped| skipped.is_named).count();
        let placeholders = bindings.rust.lines().filter(|line| line.ends_with(" skip)]")).count();
        let unbound = bindings.skipped.len() - failed;
        let counts = [
            classes.len(),
            classes.len() - failed,
            members,
            bindings.omitted.len(),
            unbound,
            placeholders,
        ];
        writeln!(modules, "include!({:?});", format!("{folder}/{module}.rs"))?;
        writeln!(rows, "({:?}, {counts:?}, {module}::self_test()),", library.package)?;
    }
    fs::write(format!("{folder}/modules.rs"), modules)?;
    Ok(fs::write(format!("{folder}/rows.rs"), format!("[{rows}]"))?)
}
