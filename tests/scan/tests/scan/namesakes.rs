//! Classes in anonymous namespaces that share a name.

use scan_tests::Workshop;
use vtabula_scan::analysis::check::check;
use vtabula_scan::analysis::size::{Group, size};
use vtabula_scan::model::ClassId;
use vtabula_scan::{Binary, Options, scan};

#[test]
fn namesakes_have_findings_and_costs_of_their_own() {
    let unit = |name: &str, methods: &str| {
        format!(
            "namespace {{ struct Local {{ virtual int f() {{ return g() + 1; }} virtual int g(); {methods} }}; }}
             int Local::g() {{ return 2; }}
             void *{name}() {{ return new Local; }}"
        )
    };
    let workshop = Workshop::with("a.cpp", unit("a", ""));
    workshop.write("b.cpp", unit("b", "virtual int h() { return 3; }"));
    workshop.run("g++ -shared -fPIC a.cpp b.cpp -o both.so");
    let binary = Binary::open(workshop.path("both.so")).unwrap();
    let image = binary.images().unwrap().remove(0);
    let model = scan(&image, Options::default());

    let groups = size(&image, &model).by_type.groups;
    let slots = |group: &Group| model.vtables[group.vtables[0]].slots.len();
    assert_eq!(groups.iter().map(slots).collect::<Vec<_>>(), [5, 4]);
    let findings = check(&image, &model).findings;
    let mut classes: Vec<_> = findings.iter().map(|finding| finding.class).collect();
    classes.sort();
    assert_eq!(classes, [Some(ClassId(0)), Some(ClassId(1))]);
}
