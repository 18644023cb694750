//! Primary bases: the ones that share their derived class's vptr (ABI 2.4, step I).

use crate::engine::Context;
use crate::id_map::IdMap;
use crate::{ClassId, SubobjectId};

pub(super) fn choose(cx: &Context<'_>, id: ClassId) -> Option<SubobjectId> {
    let layout = &cx.layouts[id];
    let direct = layout.subobjects[0].bases.iter().copied().find(|&base| {
        !layout.subobject(base).is_virtual && cx.is_dynamic(layout.subobject(base).class)
    });
    if direct.is_some() || layout.virtual_bases.is_empty() {
        return direct;
    }
    let mut nearly_empty = layout.subobject_ids().filter(|&base| {
        let base = layout.subobject(base);
        base.is_virtual
            && cx.is_dynamic(base.class)
            && cx.layouts[base.class].non_virtual_size == cx.target.pointer_size()
    });
    let taken = claims(cx, id);
    let first = nearly_empty.next()?;
    let free = [first].into_iter().chain(nearly_empty).find(|base| !taken.contains_key(base));
    Some(free.unwrap_or(first))
}

/// The primary base of a subobject of `id`, wherever it lies.
pub(super) fn of(cx: &Context<'_>, id: ClassId, subobject: SubobjectId) -> Option<SubobjectId> {
    let subobject = cx.layouts[id].subobject(subobject);
    let own = &cx.layouts[subobject.class];
    let primary = own.primary_base?;
    if own.subobject(primary).is_virtual {
        cx.virtual_base(id, own.subobject(primary).class).map(|base| base.subobject)
    } else {
        let index = own.subobjects[0].bases.iter().position(|&base| base == primary)?;
        Some(subobject.bases[index])
    }
}

/// For each virtual base that is a primary one, the subobject at whose offset it lies: the first in
/// inheritance graph order to want it.
pub(super) fn claims(cx: &Context<'_>, id: ClassId) -> IdMap<SubobjectId, SubobjectId> {
    let layout = &cx.layouts[id];
    let mut claims = IdMap::default();
    if !layout.virtual_bases.is_empty() {
        for subobject in layout.subobject_ids() {
            if let Some(base) = of(cx, id, subobject).filter(|&b| layout.subobject(b).is_virtual) {
                claims.entry(base).or_insert(subobject);
            }
        }
    }
    claims
}
