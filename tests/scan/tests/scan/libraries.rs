//! Debian's libraries, against nm, readelf and c++filt.

use std::collections::{HashMap, HashSet};

use scan_tests::Workshop;
use vtabula_scan::model::SlotKind;

fn check(name: &str, least_tables: usize) {
    let (workshop, path) = (Workshop::default(), format!("/usr/lib/x86_64-linux-gnu/{name}"));
    let model = workshop.scan(&path);
    assert_eq!(model.problems, [""; 0]);
    let hex = |text: &str| u64::from_str_radix(text, 16).unwrap();

    let tables: HashMap<_, _> =
        model.vtables.iter().map(|table| (table.address.0, table)).collect();
    let symbols = workshop.run(&format!("nm -DS --defined-only {path} | grep ' _ZTV'"));
    assert!(symbols.lines().count() >= least_tables);
    for words in symbols.lines().map(|line| line.split([' ', '@']).collect::<Vec<_>>()) {
        let table = tables[&hex(words[0])];
        assert_eq!((table.symbol.as_deref(), table.bytes), (Some(words[3]), hex(words[1])));
        assert_eq!(table.slots.len() as u64 * 8, table.bytes, "{}", words[3]);
        assert_ne!(table.type_name.as_deref(), Some(&words[3][4..]), "is not demangled");
    }

    let slots =
        model.vtables.iter().flat_map(|t| t.slots.iter().map(|s| (t.address.0 + s.offset, s)));
    let slots: HashMap<_, _> = slots.collect();
    let relocations = workshop.run(&format!("readelf -rW {path} | grep R_X86_64_64"));
    let (mut checked, mut mangled) = (0, HashSet::new());
    for words in relocations.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()) {
        let Some(slot) = slots.get(&hex(words[0])) else { continue };
        let symbol = words[4].split('@').next().unwrap();
        assert_eq!(slot.symbol.as_deref(), Some(symbol));
        assert_eq!(slot.kind == SlotKind::Rtti, symbol.starts_with("_ZTI"), "{symbol}");
        if slot.name.as_deref().expect(symbol).starts_with("_Z") {
            mangled.insert(symbol);
        }
        checked += 1;
    }
    assert!(checked >= least_tables);
    assert_eq!(mangled, HashSet::new());
}

#[test]
fn libstdcxx() {
    check("libstdc++.so.6", 150);
}

#[test]
fn xerces() {
    check("libxerces-c-3.2.so", 300);
}

#[test]
fn rocksdb() {
    check("librocksdb.so.7.8", 500);
}

#[test]
fn llvm() {
    check("libLLVM.so.19.1", 2000);
}
