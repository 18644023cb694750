use vtabula_abi::{Function, Member, Target};
use vtabula_bind::{Classes, Error, read_classes};

use crate::{fixture, scratch};

const LINUX: Option<&str> = Some("x86_64-unknown-linux-gnu");

fn position(read: &Classes, name: &str) -> usize {
    read.classes.iter().position(|class| class.name == name).unwrap_or_else(|| panic!("{name}"))
}

/// A layout is an error unless its size, alignment and offsets are clang's.
fn assert_agrees_with_clang(read: &Classes) {
    let errors: Vec<_> = read.layouts.iter().filter_map(|layout| layout.as_ref().err()).collect();
    assert!(errors.is_empty(), "{}: {errors:#?}", read.target);
}

#[test]
fn layouts_are_clangs_on_every_target() {
    for target in Target::ALL {
        let read = read_classes(&fixture("zoo.h"), Some(target.triple()), &[]).unwrap();
        assert_eq!(read.target, target);
        assert!(read.classes.len() > 30);
        assert_agrees_with_clang(&read);
    }
}

#[test]
fn the_standard_library_is_laid_out() {
    let header = scratch(
        "standard.h",
        "#include <fstream>\n#include <map>\n#include <memory>\n#include <vector>\n\
         struct Log : std::fstream { std::map<int, std::string> m; std::unique_ptr<int> u;\n\
         std::shared_ptr<int> s; std::vector<bool> v; };",
    );
    let read = read_classes(&header, None, &[]).unwrap();
    assert_eq!(read.own.len(), 1);
    assert_agrees_with_clang(&read);
}

#[test]
fn a_layout_that_differs_from_clangs_is_refused() {
    let header = scratch("flag.h", "struct Loose { char c; int i; }; struct Fine { char c; };");
    let read = read_classes(&header, LINUX, &["-fpack-struct=1".to_owned()]).unwrap();
    assert!(read.layouts[0].as_ref().unwrap_err().contains("`Loose`"));
    assert_eq!(read.layouts[1].as_ref().unwrap().size, 1);
}

#[test]
fn own_classes_come_in_order_with_qualified_names() {
    let read = read_classes(&fixture("zoo.h"), LINUX, &[]).unwrap();
    let own: Vec<_> = read.own.iter().map(|&id| read.classes[id].name.as_str()).collect();
    assert_eq!(own[..3], ["zoo::Dog", "zoo::Dog::Collar", "Plain"]);
    assert!(!own.contains(&"zoo::Animal") && !own.contains(&"Cell<int>"));
    assert!(read.classes.iter().all(|class| class.name != "zoo::Unused"));

    let name = |index| Function { class: read.own[0], member: Member::Method(index) };
    assert_eq!(name(0).name(&read.classes), "zoo::Dog::speak()");
    assert_eq!(name(1).name(&read.classes), "zoo::Dog::fetch(unsigned char, const char *) const");
    assert_eq!(read.classes[position(&read, "Cell<int>")].methods[1].name, "get");
    assert_eq!(
        read.details[position(&read, "AlignedFields")].field_types,
        ["char", "char", "Wide"]
    );
}

#[test]
fn errors_are_clangs_diagnostics() {
    let header = scratch("broken.h", "struct A {\n  Missing m;\n};\n");
    let Err(Error::Diagnostics(text)) = read_classes(&header, None, &[]) else { panic!() };
    assert_eq!(text, format!("{}:2:3: error: unknown type name 'Missing'", header.display()));

    let absent = read_classes("absent.h".as_ref(), None, &[]).unwrap_err();
    assert_eq!(absent.to_string(), "'absent.h' file not found");
    let target = read_classes(&header, Some("sparc-sun-solaris"), &[]).unwrap_err();
    assert!(target.to_string().contains("sparc-sun-solaris"));
    let flag = read_classes(&fixture("zoo.h"), None, &["--no-such-flag".to_owned()]).unwrap_err();
    assert!(flag.to_string().contains("--no-such-flag"));
}
