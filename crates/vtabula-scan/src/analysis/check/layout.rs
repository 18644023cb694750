//! Objects that are mostly vptrs and padding.

use super::finding::{CheckReport, Finding, Rule};
use super::{declare_virtual, definitions};
use crate::analysis::hierarchy::Hierarchy;
use crate::analysis::words::count;

pub(super) fn check(hierarchy: &Hierarchy<'_>, report: &mut CheckReport) {
    let model = hierarchy.model;
    // Without a table in the file, or with a pure slot, no object has exactly this class.
    for (class, _) in hierarchy.own_classes().filter(|&(id, _)| hierarchy.is_concrete(id)) {
        let Some(definition) = &model.class(class).definition else { continue };
        let subobjects = definitions(model, class);
        let bits =
            subobjects.iter().try_fold(0_u64, |sum, part| sum.checked_add((*part)?.member_bits?));
        let Some(data) = bits.map(|bits| bits.div_ceil(8)) else { continue };
        let (size, name) = (definition.size, hierarchy.name(class));
        let overhead = size.saturating_sub(data);
        // An object that is only its vptr is as small as a polymorphic one can be.
        if overhead <= data || size <= model.pointer_size.into() || !declare_virtual(&subobjects) {
            continue;
        }
        let vptrs: usize = model.vtables_of(class).map(|table| table.address_points.len()).sum();
        let vptr_bytes = vptrs as u64 * u64::from(model.pointer_size);
        let fix = match vptrs {
            1 => {
                "If there are many such objects, order the members from large to small, or keep \
                 the type outside the object: one array per type, or a variant."
            }
            _ => {
                "If there are many such objects, let one interface derive from the next so that \
                 they share a vptr, and avoid virtual bases."
            }
        };
        let layout = format!(
            "{} of data, {} in {}, {} of padding or virtual-base bookkeeping",
            count(data as usize, "byte"),
            vptr_bytes,
            count(vptrs, "vptr"),
            overhead.saturating_sub(vptr_bytes)
        );
        report.findings.push(Finding {
            message: format!("{overhead} of the {size} bytes of a `{name}` are vptrs and padding"),
            evidence: [layout]
                .into_iter()
                .chain(definition.source.as_ref().map(|source| format!("defined at {source}")))
                .collect(),
            fix: fix.into(),
            ..Finding::of_class(Rule::VptrOverhead, model, class, overhead as usize)
        });
    }
}
