//! Prints the checks by which the compiler of the support file confirms slots and bases.

use vtabula_abi::{Abi, Target};

use super::declarator::pointer_to;
use super::listing::Listing;
use crate::plan::model::Number;
use crate::plan::support::{Check, Key, SelfTest, VirtualBase};
use crate::text::{cpp_string, printable};

/// The checks that stop the build.
pub fn checks(checks: &[Check], target: Target, namespace: &str, listing: &mut Listing) {
    let abi = target.abi();
    let slots = checks.iter().filter_map(|check| match check {
        Check::Slot { slot, .. } | Check::SlotCount { count: slot, .. } => Some(*slot),
        _ => None,
    });
    if let (Abi::Itanium, Some(last)) = (abi, slots.max()) {
        let marks: Vec<_> = (0..=last).map(|slot| format!("at{slot}()")).collect();
        let rows: String =
            marks.chunks(10).map(|row| format!("  virtual void {};\n", row.join(", "))).collect();
        listing.paragraph(None, &format!("struct vtabula_ruler {{\n{rows}}};"));
    }
    for (index, one) in checks.iter().enumerate() {
        let (key, code) = (
            Key::Check(one.clone()),
            check(&format!("vtabula_check{index}"), one, target, namespace),
        );
        if code.contains('\n') {
            listing.paragraph(Some(key), &code);
        } else {
            listing.line(Some(key), &code);
        }
    }
}

fn check(id: &str, check: &Check, target: Target, namespace: &str) -> String {
    let abi = target.abi();
    let slot_check = |slot: usize, message: String, ty: String, pointer: String| {
        let message = if abi == Abi::Itanium { for_assembler(&message) } else { message };
        format!("VTABULA_CHECK_SLOT({id}, {slot}, {},\n  {ty}, {pointer});", cpp_string(&message))
    };
    match check {
        Check::Slot { class, function, slot, is_picked_by_type } => {
            let pointer = format!("&{class}::{}", function.name);
            let ty = if *is_picked_by_type {
                pointer_to(function, class)
            } else {
                format!("decltype({pointer})")
            };
            slot_check(*slot, format!("{} is not in slot {slot}", function.full_name), ty, pointer)
        }
        Check::SlotCount { class, name, count } => {
            let message = format!("{name} does not have {count} slots");
            let next = slot_check(
                *count,
                message,
                format!("void ({id}_heir::*)()"),
                format!("&{id}_heir::vtabula_next"),
            );
            format!("struct {id}_heir : {class} {{ virtual void vtabula_next(); }};\n{next}")
        }
        Check::Value { expression, value } => {
            let message = cpp_string(&format!("{expression} has another value"));
            let claim = match *value {
                Number::Integer(number) => {
                    format!("(unsigned long long)({expression}) == {}ULL", number as u64)
                }
                Number::Float(bits) => {
                    format!("double({expression}) == {:?}", f64::from_bits(bits))
                }
            };
            // Libclang has given the value, so if it disagrees, the expression means something else.
            format!("static_assert({claim}, {message} VTABULA_ADVICE);")
        }
        Check::FieldType { class, field, ty } => {
            let message = cpp_string(&format!("{class}::{field} has another type"));
            format!(
                "static_assert(vtabula_is_same<decltype({class}::{field}), {ty}>::value, {message} VTABULA_ADVICE);"
            )
        }
        Check::Bases { complete, name, bases } => {
            let bases = bases.iter().map(|base| {
                let message = cpp_string(&format!(
                    "{} is not at offset {} of {name}",
                    base.name, base.offset
                ));
                format!("\nVTABULA_BASE({id}, {}, {message}, {});", base.offset, base.class)
            });
            format!("extern vtabula_storage<{complete}> {id};{}", bases.collect::<String>())
        }
        Check::Entry(base) => entry(id, base, target.pointer_size(), namespace),
        Check::EntryCount { class, name, count } => {
            let message = cpp_string(&format!("{name} does not have {count} virtual bases"));
            format!("VTABULA_ENTRIES({id}, {count}, {message}, {class});")
        }
    }
}

/// How many more entries than expected a table may have for clang's check to notice.
const MOST_EXTRA_ENTRIES: u64 = 16;

fn entry(id: &str, base: &VirtualBase, word: u64, namespace: &str) -> String {
    let distance = base.lookup.entry_offset.unsigned_abs();
    let others = (1..=distance / word + MOST_EXTRA_ENTRIES).map(|entry| entry * word);
    let others: Vec<_> =
        others.filter(|&other| other != distance).map(|it| it.to_string()).collect();
    let symbol = format!("N{}{namespace}{}{id}3getEv", namespace.len(), id.len());
    format!(
        "using {id}_derived = {};\nusing {id}_base = {};\nVTABULA_ENTRY({id}, {distance}, {},\n  \"{symbol}\", \"{}\");",
        base.class,
        base.base,
        cpp_string(&for_assembler(&misplaced(base))),
        others.join(",")
    )
}

fn misplaced(base: &VirtualBase) -> String {
    format!("{} is not where the table should give it", base.name)
}

/// `text` for a string within inline assembly. Assemblers differ on escapes, so the rare character
/// that would need one becomes a `?`.
fn for_assembler(text: &str) -> String {
    printable(text).replace('%', "%%").replace(['"', '\\', '{', '}'], "?")
}

/// The check that the program makes as it starts.
pub fn self_test(test: &SelfTest, listing: &mut Listing) {
    let symbol = &test.symbol;
    listing.paragraph(None, &format!("extern \"C\" const char* {symbol}() noexcept {{"));
    for one in &test.virtual_bases {
        let VirtualBase { class, base, lookup, .. } = one;
        let is_right = format!(
            "vtabula_is_base_found_at<{class}, {base}, {}>({})",
            lookup.pointer_offset, lookup.entry_offset
        );
        let message = cpp_string(&misplaced(one));
        listing.line(
            Some(Key::VirtualBase(one.clone())),
            &format!("  if (!{is_right})\n    return {message} VTABULA_ADVICE;"),
        );
    }
    listing.line(None, "  return nullptr;\n}");
    if !test.virtual_bases.is_empty() {
        let run = format!("if (const char* fault = {symbol}()) vtabula_stop(fault);");
        listing.paragraph(None, &format!("static const struct vtabula_start {{\n  vtabula_start() {{ {run} }}\n}} vtabula_started;"));
    }
}
