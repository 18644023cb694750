//! Which functions have a slot in a class's primary table (ABI 2.5.2).

use super::Notes;
use crate::engine::Context;
use crate::id_map::IdMap;
use crate::overriders::{Declaration, Key};
use crate::subobjects::Embedding;
use crate::{ClassId, Error, SlotKind, SubobjectId, Upcast, VirtualCall, covariance};

/// The story of a slot along the chain of primary bases.
#[derive(Clone, Copy)]
pub(super) struct Origin {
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
    notes: &[Notes],
    id: ClassId,
) -> Result<(Vec<Origin>, Vec<VirtualCall>), Error> {
    let (layout, own) = (&cx.layouts[id], cx.virtuals_by_key(id));
    let mut slots = Vec::new();
    let mut reused: IdMap<usize, usize> = IdMap::default();
    if let Some(primary) = layout.primary_base {
        let base = layout.subobject(primary).class;
        let embedding = Embedding::new(&cx.layouts[base], layout, primary);
        for (at, inherited) in notes[base].slots.iter().enumerate() {
            let mut slot = Origin {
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

    let calls = cx.virtuals[id].iter().enumerate().map(|(index, function)| {
        let slot = reused.get(&index).copied().unwrap_or_else(|| {
            let kinds: &[SlotKind] = match function.key {
                Key::DESTRUCTOR => &[SlotKind::CompleteDestructor, SlotKind::DeletingDestructor],
                _ => &[SlotKind::Method],
            };
            let (introducer, user) = (Declaration::own(index), SubobjectId::COMPLETE);
            slots.extend(kinds.iter().map(|&kind| Origin {
                kind,
                introducer,
                user,
                declarer: user,
            }));
            slots.len() - kinds.len()
        });
        let member = function.function.member;
        VirtualCall { member, vptr: Upcast::default(), slot, this_offset: 0 }
    });
    let calls = calls.collect();
    Ok((slots, calls))
}
