//! Where a group's class has its bases. RTTI places the non-virtual ones, and tells which entry of
//! the group holds the offset of each virtual one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Group;
use super::rtti::TypeInfos;
use crate::find::Findings;
use crate::find::classes::{Classes, MOST_BASES};
use crate::model::ClassId;

pub(super) struct Subobject {
    pub class: ClassId,
    pub offset: i64,
    pub is_virtual: bool,
}

pub(super) struct Subobjects<'g, 'i, 'a> {
    classes: &'g Classes,
    group: &'g Group<'i, 'a>,
    /// The offset in the object of each table's vptr.
    pub vptr_offsets: Vec<i64>,
    /// The index of the table at each of those offsets.
    tables: FxHashMap<i64, usize>,
    /// Each class before its bases.
    all: Vec<Subobject>,
    /// The entries that RTTI names as vbase offsets, with their table's index and their base.
    direct: Vec<(usize, u64, ClassId)>,
    /// Whether RTTI was there for every base.
    pub complete: bool,
}

impl<'g, 'i, 'a> Subobjects<'g, 'i, 'a> {
    pub fn of(
        found: &'g Findings<'_, '_>,
        types: &TypeInfos<'_>,
        group: &'g Group<'i, 'a>,
    ) -> Self {
        let offset_of = |&point| group.entries.offset_to_top(point).unwrap_or(0).wrapping_neg();
        let vptr_offsets: Vec<_> = group.points.iter().map(offset_of).collect();
        let tables = vptr_offsets.iter().copied().zip(0..).collect();
        let (classes, complete) = (&found.classes, group.class.is_some());
        let mut this =
            Self { classes, group, vptr_offsets, tables, all: vec![], direct: vec![], complete };
        let whole = group.class.map(|class| Subobject { class, offset: 0, is_virtual: false });
        let mut pending: Vec<_> = whole.into_iter().collect();
        let mut placed = FxHashSet::default();
        while let Some(subobject) = pending.pop() {
            let is_small = this.all.len() + pending.len() + this.direct.len() < 4 * MOST_BASES;
            this.complete &= classes[subobject.class].bases.is_some() && is_small;
            for base in classes.bases(subobject.class).iter().rev().take_while(|_| is_small) {
                let distance =
                    base.offset.or_else(|| this.read_vbase(types, &subobject, base.class));
                this.complete &= distance.is_some();
                if let Some(distance) = distance
                    && (!base.is_virtual || placed.insert(base.class))
                {
                    let offset = subobject.offset.wrapping_add(distance);
                    pending.push(Subobject {
                        class: base.class,
                        offset,
                        is_virtual: base.is_virtual,
                    });
                }
            }
            this.all.push(subobject);
        }
        this
    }

    fn read_vbase(
        &mut self,
        types: &TypeInfos<'_>,
        owner: &Subobject,
        base: ClassId,
    ) -> Option<i64> {
        let (entries, table) = (self.group.entries, *self.tables.get(&owner.offset)?);
        let position = types.vbase_positions.get(&(owner.class, base))?.checked_neg()?;
        let count = u64::try_from(position).ok()? / entries.width();
        if !(3..=4 * MOST_BASES as u64).contains(&count) {
            return None;
        }
        let place = entries.before(self.group.points[table], count);
        let distance = entries.integer(place)?;
        self.direct.push((table, place, base));
        Some(distance)
    }

    /// The most derived base that a table is for. An empty base can share its offset.
    pub fn owner(&self, table: usize) -> Option<&Subobject> {
        let here = || self.all.iter().filter(move |s| s.offset == self.vptr_offsets[table]);
        let first = here().next().filter(|_| table == 0 || here().count() == 1);
        first.or_else(|| {
            let depth = |s: &&Subobject| self.classes.lineage(s.class).classes.len();
            here().take(16).collect::<Vec<_>>().into_iter().rev().max_by_key(depth)
        })
    }

    /// The places of a table's vbase offsets.
    pub fn vbase_places(&self, table: usize) -> Vec<u64> {
        let (entries, here) = (self.group.entries, self.vptr_offsets[table]);
        let direct = self.direct.iter().filter(|&&(at, ..)| at == table);
        let mut placed: FxHashMap<_, _> = direct.clone().map(|&(_, at, base)| (base, at)).collect();
        let mut places: Vec<_> = direct.map(|&(_, at, _)| at).collect();
        if self.direct.is_empty() && self.complete {
            return places;
        }
        // The entries for indirect virtual bases are known by their values. A vcall offset can have
        // the same, so the entry after that of the base before it in graph order comes first.
        let order = self.owner(table).map(|owner| self.classes.virtual_bases_in_order(owner.class));
        let (mut wanted, mut previous) = (Vec::new(), None);
        for base in order.unwrap_or_default() {
            if !placed.contains_key(&base)
                && let Some(subobject) = self.all.iter().find(|s| s.is_virtual && s.class == base)
            {
                let distance = subobject.offset.wrapping_sub(here);
                let next = previous.map(|previous| entries.before(previous, 1));
                match next
                    .filter(|at| !places.contains(at) && entries.integer(*at) == Some(distance))
                {
                    Some(place) => {
                        places.push(place);
                        placed.insert(base, place);
                    }
                    None => wanted.push(distance),
                }
            }
            previous = placed.get(&base).copied();
        }
        let outermost = places.iter().copied().min().unwrap_or(u64::MAX);
        for count in 3..4 * MOST_BASES as u64 {
            let place = entries.before(self.group.points[table], count);
            let Some(value) = entries.integer(place) else { break };
            if places.contains(&place) {
                continue;
            } else if let Some(index) = wanted.iter().position(|&distance| distance == value) {
                wanted.swap_remove(index);
                places.push(place);
            } else if !self.complete && self.leads_to_unknown_base(table, value) {
                places.push(place);
            } else if wanted.is_empty() && place < outermost {
                break;
            }
        }
        places
    }

    /// Where RTTI is missing: whether `distance` leads from one of the group's vptrs to a later one.
    /// The vcall offsets of a secondary table nearly always lead backwards.
    fn leads_to_unknown_base(&self, table: usize, distance: i64) -> bool {
        distance > 0 && self.tables.contains_key(&self.vptr_offsets[table].wrapping_add(distance))
    }

    /// How many of the subobjects are of this class, the whole object aside.
    pub fn count(&self, class: ClassId) -> usize {
        self.all.iter().skip(1).filter(|subobject| subobject.class == class).count()
    }
}
