//! The engine follows clang. For classes of ordinary fields, GCC must agree.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use abi_tests::generate::{Options, generate};
use abi_tests::source;
use vtabula_abi::{
    Class, DynamicAdjustment, HeaderEntry, Layout, Slot, SlotKind, SlotState, Target, lay_out,
};

/// A number as the ABI mangles it.
fn number(value: i64) -> String {
    value.to_string().replace('-', "n")
}

/// A `<call-offset>` of the ABI's mangling.
fn call_offset(fixed: i64, entry: Option<i64>) -> String {
    match entry {
        Some(entry) => format!("v{}_{}_", number(fixed), number(entry)),
        None => format!("h{}_", number(fixed)),
    }
}

/// How GCC's dump starts the slot, if that is settled.
fn slot_start(classes: &[Class], layout: &Layout, vptr: u64, slot: &Slot) -> Option<String> {
    let vcall = slot.this_adjustment.dynamic.and_then(|dynamic| match dynamic {
        DynamicAdjustment::VcallOffset(lookup) => Some(lookup.entry_offset),
        DynamicAdjustment::Vtordisp { .. } => None,
    });
    let class = &classes[slot.overrider.class].name;
    let mut introducers = layout.subobjects_of(slot.introduced_by.class);
    let is_lost = introducers.all(|base| layout.subobject(base).offset != vptr);
    let is_covariant = slot.overrider.declaration(classes).is_some_and(|m| m.returns.is_some());
    match slot.state {
        // GCC clears a lost primary base's slot once a covariant override has a slot of its own.
        _ if is_lost && is_covariant => None,
        SlotState::Pure => Some("__cxa_pure_virtual".to_owned()),
        SlotState::Deleted => Some("__cxa_deleted_virtual".to_owned()),
        // GCC leaves out destructors that no object can reach, and fills some slots that no call can.
        SlotState::Unused => None,
        _ if layout.is_abstract && slot.kind != SlotKind::Method => None,
        // There are several ways to one `this`, and GCC's covariant thunks do not all take clang's.
        _ if !slot.return_adjustment.is_identity() => Some(format!("{class}::_ZTc")),
        _ if slot.is_thunk() => {
            Some(format!("{class}::_ZT{}", call_offset(slot.this_adjustment.fixed, vcall)))
        }
        _ => slot.overrider.name(classes).split('(').next().map(str::to_owned),
    }
}

#[test]
fn sizes_and_vtables_match() {
    let target = Target::X86_64_LINUX;
    let options = Options { rich_data: false, access: false, ..Options::everything(&[target]) };
    let mut text = String::new();
    let mut expected: Vec<(String, Vec<Option<String>>)> = Vec::new();
    for classes in (0..200).map(|seed| generate(seed, &options).classes) {
        text += &source::definitions(&classes);
        for (class, layout) in classes.iter().zip(lay_out(&classes, target).unwrap()) {
            let (name, size, align) = (&class.name, layout.size, layout.align);
            text += &format!(
                "static_assert(sizeof({name}) == {size} && alignof({name}) == {align});\n"
            );
            let entries = layout.vtables.iter().flat_map(|table| {
                let header = table.header.iter().map(|entry| match *entry {
                    HeaderEntry::VcallOffset(offset) | HeaderEntry::VbaseOffset { offset, .. } => {
                        format!("{}\n", offset as u64)
                    }
                    HeaderEntry::OffsetToTop(offset) => format!("{offset}\n"),
                    _ => "(& _ZTI".to_owned(),
                });
                header.map(Some).chain(
                    table.slots.iter().map(|s| slot_start(&classes, &layout, table.offset, s)),
                )
            });
            expected.push((name.clone(), entries.collect()));
        }
    }

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("unit.cpp"), text).unwrap();
    let arguments = ["-std=c++17", "-w", "-fsyntax-only", "-fdump-lang-class=stdout", "unit.cpp"];
    let output = Command::new("g++").current_dir(&folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let dump = String::from_utf8(output.stdout).unwrap().replace("(int (*)(...))", "");
    let tables: HashMap<&str, &str> = dump
        .split("\n\n")
        .filter_map(|part| part.strip_prefix("Vtable for ")?.split_once('\n'))
        .collect();
    assert!(tables.len() > 500);
    for (name, entries) in expected {
        let lines: Vec<&str> =
            tables.get(&*name).map_or(Vec::new(), |t| t.lines().skip(1).collect());
        assert_eq!(lines.len(), entries.len(), "entries of {name}");
        for (line, start) in lines.into_iter().zip(entries) {
            let entry = format!("{}\n", line.split_once(' ').unwrap().1.trim());
            assert!(
                start.as_ref().is_none_or(|start| entry.starts_with(start)),
                "{name}: {line} for {start:?}"
            );
        }
    }
}
