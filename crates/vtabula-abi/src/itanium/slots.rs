//! Which functions have a slot in a class's primary table (ABI 2.5.2).

use super::ClassInfo;
use crate::engine::Context;
use crate::id_map::IdMap;
use crate::overriders::{Declaration, SignatureId};
use crate::subobjects::Embedding;
use crate::{ClassId, Error, SlotKind, SubobjectId, Upcast, VirtualCall, covariance};

/// Which classes in the chain of primary bases introduce, use and declare the function of a slot.
#[derive(Clone, Copy)]
pub(super) struct SlotInfo {
    pub kind: SlotKind,
    pub introducer: Declaration,
    /// The outermost subobject whose declaration is called through this slot.
    pub user: SubobjectId,
    /// The outermost one that declares the function at all. It is not `user` if its result needed a
    /// slot of its own.
    pub declarer: SubobjectId,
}

/// The primary base's slots, then one for each function that can use none of those.
pub(super) fn assign(
    cx: &Context<'_>,
    infos: &[ClassInfo],
    id: ClassId,
) -> Result<(Vec<SlotInfo>, Vec<VirtualCall>), Error> {
    let (layout, own) = (&cx.layouts[id], cx.virtuals_by_key(id));
    let mut slots = Vec::new();
    let mut reused: IdMap<usize, usize> = IdMap::default();
    if let Some(primary) = layout.primary_base {
        let base = layout.subobject(primary).class;
        let embedding = Embedding::new(&cx.layouts[base], layout, primary);
        for (at, inherited) in infos[base].slots.iter().enumerate() {
            let mut slot = SlotInfo {
                kind: inherited.kind,
                introducer: inherited.introducer.within(&embedding),
                user: embedding.of(inherited.user),
                declarer: embedding.of(inherited.declarer),
            };
            let introduced = cx.function(id, slot.introducer);
            if let Some(&index) = own.get(&introduced.key) {
                if slot.user == slot.declarer
                    && covariance::conversion(cx, &cx.virtuals[id][index], introduced)?
                        .is_identity()
                {
                    slot.user = SubobjectId::COMPLETE;
                    reused.entry(index).or_insert(at);
                }
                slot.declarer = SubobjectId::COMPLETE;
            }
            slots.push(slot);
        }
    }

    let mut calls = Vec::with_capacity(cx.virtuals[id].len());
    for (index, function) in cx.virtuals[id].iter().enumerate() {
        let slot = reused.get(&index).copied().unwrap_or(slots.len());
        if slot == slots.len() {
            let kinds: &[SlotKind] = match function.key {
                SignatureId::DESTRUCTOR => {
                    &[SlotKind::CompleteDestructor, SlotKind::DeletingDestructor]
                }
                _ => &[SlotKind::Method],
            };
            let (introducer, user) = (Declaration::own(index), SubobjectId::COMPLETE);
            for &kind in kinds {
                slots.push(SlotInfo { kind, introducer, user, declarer: user });
            }
        }
        let member = function.function.member;
        calls.push(VirtualCall { member, vptr: Upcast::default(), slot, this_offset: 0 });
    }
    Ok((slots, calls))
}
