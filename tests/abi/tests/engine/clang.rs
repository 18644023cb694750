//! The engine against clang.

use abi_tests::generate::Hierarchy;
use abi_tests::oracle::clang::Unit;
use abi_tests::oracle::{Facts, compare};
use abi_tests::{shapes, source};
use vtabula_abi::{Base, ErrorKind, HeaderEntry, Layout, SlotState, Target, lay_out};

use crate::sample;

#[test]
fn random_hierarchies_match_on_every_target() {
    for target in Target::ALL {
        let outcome = compare(sample(target), target);
        assert!(outcome.differences.is_empty(), "{}", outcome.differences.join("\n"));
        assert!(outcome.facts > 10_000, "only {} facts on {target}", outcome.facts);
    }
}

#[test]
fn large_regular_hierarchies_match() {
    let shapes = [
        shapes::chain(30),
        shapes::fan(30, Base::new),
        shapes::fan(30, Base::new_virtual),
        shapes::diamonds(3, Base::new),
        shapes::diamonds(4, Base::new_virtual),
    ];
    let mut classes = shapes::concatenate(shapes);
    (0..).zip(&mut classes).for_each(|(number, class)| class.name = format!("C{number}"));
    let hierarchy = [Hierarchy { classes, ..Hierarchy::default() }];
    for target in [Target::X86_64_LINUX, Target::X86_64_MSVC] {
        assert_eq!(compare(&hierarchy, target).differences, [""; 0]);
    }
}

/// The generator drops what the engine refuses, so a wrong refusal would otherwise go unseen.
#[test]
fn clang_rejects_what_the_engine_calls_ill_formed() {
    let target = Target::X86_64_LINUX;
    let refusals: Vec<_> = (Target::ALL[..5].iter().filter(|target| target.pointer_size() == 8))
        .flat_map(|&target| sample(target))
        .flat_map(|hierarchy| &hierarchy.refused)
        .collect();
    let drafts = refusals.iter().enumerate().map(|(number, refusal)| {
        let mut classes = refusal.classes.clone();
        classes.iter_mut().for_each(|class| class.name += &format!("D{number}"));
        format!("#line 1 \"draft{number}\"\n{}", source::definitions(&classes))
    });
    let unit = Unit::from_text(&drafts.collect::<String>(), target);
    let diagnostics = unit.run(&["-fsyntax-only"]).unwrap_err();
    for (number, refusal) in refusals.iter().enumerate() {
        let expected = match refusal.error.kind {
            ErrorKind::AmbiguousOverrider => "more than one final overrider",
            ErrorKind::Final => "'final'",
            _ => "deleted function",
        };
        let mut lines =
            diagnostics.lines().filter(|line| line.starts_with(&format!("draft{number}:")));
        assert!(lines.any(|line| line.contains(expected)), "clang accepts: {}", refusal.error);
    }
    for kind in [ErrorKind::AmbiguousOverrider, ErrorKind::Final, ErrorKind::Invalid] {
        assert!(refusals.iter().any(|refusal| refusal.error.kind == kind), "no {kind:?}");
    }
}

/// Spoils one value, if the layout has such a one.
type Fault = fn(&mut Layout) -> Option<()>;

const SHARED_FAULTS: [Fault; 9] = [
    |layout| bump(&mut layout.size),
    |layout| bump(&mut layout.non_virtual_size),
    |layout| bump(layout.field_bit_offsets.last_mut()?),
    |layout| bump(&mut layout.subobjects.get_mut(1)?.offset),
    |layout| layout.vtables.last_mut()?.slots.pop().map(drop),
    |layout| layout.virtual_calls.pop().map(drop),
    |layout| {
        let slots = &mut layout.vtables.last_mut()?.slots;
        slots.iter_mut().find(|slot| slot.is_thunk()).map(|slot| slot.this_adjustment.fixed += 8)
    },
    |layout| {
        let slots = &mut layout.vtables.last_mut()?.slots;
        bump(&mut slots.iter_mut().find(|slot| slot.is_thunk())?.return_adjustment.offset)
    },
    |layout| {
        let slots = &mut layout.vtables.first_mut()?.slots;
        slots
            .iter_mut()
            .find(|slot| slot.state == SlotState::Pure)
            .map(|s| s.state = SlotState::Callable)
    },
];

const ITANIUM_FAULTS: [Fault; 4] = [
    |layout| layout.vtt.pop().map(drop),
    |layout| layout.virtual_bases.first_mut().map(|base| base.lookup.entry_offset -= 8),
    |layout| layout.vtables.first_mut().map(|table| table.header[0] = HeaderEntry::VcallOffset(1)),
    |layout| layout.construction_vtables.first_mut()?.vtables[0].slots.pop().map(drop),
];

const MSVC_FAULTS: [Fault; 4] = [
    |layout| layout.vbtables.last_mut().map(|table| table.entries[1].offset += 4),
    |layout| layout.vtables.last_mut()?.name_path.pop().map(drop),
    |layout| {
        layout.virtual_bases.iter_mut().find(|b| b.has_vtordisp).map(|b| b.has_vtordisp = false)
    },
    |layout| {
        let header = &mut layout.vtables.first_mut()?.header;
        header
            .first_mut()
            .map(|entry| *entry = HeaderEntry::Locator { offset: 1, vtordisp_offset: 0 })
    },
];

fn bump(value: &mut u64) -> Option<()> {
    *value += 1;
    Some(())
}

#[test]
fn the_comparison_notices_each_kind_of_fault() {
    for (target, own) in
        [(Target::X86_64_LINUX, ITANIUM_FAULTS), (Target::X86_64_MSVC, MSVC_FAULTS)]
    {
        let hierarchies = &sample(target)[..40];
        let facts = Facts::from_clang(hierarchies, target).unwrap();
        for (number, fault) in SHARED_FAULTS.into_iter().chain(own).enumerate() {
            let spoilt = hierarchies.iter().find_map(|Hierarchy { classes, .. }| {
                let mut layouts = lay_out(classes, target).unwrap();
                fault(layouts.last_mut()?)?;
                Some(facts.compare(classes, &layouts, target))
            });
            assert!(!spoilt.unwrap().differences.is_empty(), "fault {number} passes on {target}");
        }
    }
}
