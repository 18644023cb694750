//! Has the C++ compiler confirm what the declarations assume: sizes and offsets when it compiles
//! the support file, and slots and virtual bases in a self-test.

use vtabula_abi::{Access, Member as Slotted};

use super::context::Context;
use super::draft::{Draft, Owner};
use super::model::{Docs, Function, Ty, Value};
use super::spelling::CppType;
use super::support::{Check, Key, Piece, SelfTest};

/// A class that C++ cannot name, being private or anonymous, goes without.
pub fn assert_layout(draft: &mut Draft<'_>, owner: &Owner) {
    let record = &draft.cx.facts[owner.record];
    let Some(extent) = record.extent() else { return };
    let fields = record.fields.iter();
    let fields = fields.filter(|one| {
        one.name.access == Access::Public && one.bit_width.is_none() && !one.name.own.is_empty()
    });
    let offsets =
        fields.filter_map(|field| Some((field.name.own.clone(), field.bit_offset? / 8))).collect();
    let alias = owner.members.symbol.clone();
    _ = draft.support.add(
        Key::Name(alias.clone()),
        Piece::Layout { alias, class: owner.cpp.clone(), extent, offsets },
    );
}

/// Adds the self-test to the support file, and gives the function that runs it.
pub fn self_test(draft: &mut Draft<'_>) -> Option<Function> {
    let cx = draft.cx;
    let Context { facts, hierarchy, speller, prefix, .. } = cx;
    if cx.is_msvc() {
        return None;
    }
    let sources = &facts.layouts.sources;
    let mut checks = Vec::new();
    for structured in &hierarchy.classes {
        let class = cx.cpp(structured.record);
        for call in &structured.layout.virtual_calls {
            let Slotted::Method(index) = call.member else { continue };
            let Some(id) = sources[structured.id.0].methods[index] else { continue };
            let method = &facts[id];
            if method.name.access == Access::Public
                && method.is_method()
                && !method.body.is_deleted
                && !cx.promise(id).skip
            {
                checks.push(Check::Slot {
                    class: class.clone(),
                    function: speller.declarator(method),
                    slot: call.slot,
                });
            }
        }
        for base in &structured.layout.virtual_bases {
            let (base, entry) = (cx.cpp(sources[base.class.0].record), base.lookup.entry_offset);
            checks.push(Check::VirtualBase { class: class.clone(), base, entry });
        }
    }
    // What is private or ambiguous cannot be checked.
    draft.support.keep_accepted(&mut checks, Key::Check);
    let symbol = format!("{prefix}_first_layout_fault");
    draft.support.file.self_test = Some(SelfTest { symbol: symbol.clone(), checks });
    Some(Function {
        is_public: false,
        is_safe: true,
        result: Value::direct(Ty::CChar.pointer(true), CppType::builtin("const char*")),
        shim: Some(symbol),
        ..Function::new("first_layout_fault", Docs::None)
    })
}
