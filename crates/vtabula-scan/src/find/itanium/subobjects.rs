//! Where a group's class has its bases. RTTI places the non-virtual ones, and tells which entry of
//! the group holds the offset of each virtual one.

use rustc_hash::FxHashMap;

use super::Group;
use super::rtti::TypeInfos;
use crate::find::Scanner;
use crate::graph::{self, MOST_BASES};
use crate::model::{Address, Class, ClassId, Subobject};

pub(super) struct Subobjects<'g, 'i, 'a> {
    classes: &'g [Class],
    group: &'g Group<'i, 'a>,
    /// The offset in the object of each table's vptr.
    pub vptr_offsets: Vec<i64>,
    /// The index of the table at each of those offsets.
    tables: FxHashMap<i64, usize>,
    /// Each with its offset in the whole object.
    all: Vec<(Subobject, i64)>,
    /// The entries that RTTI names as vbase offsets, with their table's index and their base.
    direct: Vec<(usize, Address, ClassId)>,
    /// Whether RTTI was there for every base.
    pub complete: bool,
}

impl<'g, 'i, 'a> Subobjects<'g, 'i, 'a> {
    pub fn of(
        scanner: &'g Scanner<'_, '_>,
        types: &TypeInfos<'_>,
        group: &'g Group<'i, 'a>,
    ) -> Self {
        let offset_of = |&point| group.entries.offset_to_top(point).unwrap_or(0).wrapping_neg();
        let vptr_offsets: Vec<_> = group.points.iter().map(offset_of).collect();
        let tables = vptr_offsets.iter().copied().zip(0..).collect();
        let classes = &scanner.classes[..];
        let mut this = Self {
            classes,
            group,
            vptr_offsets,
            tables,
            all: vec![],
            direct: vec![],
            complete: false,
        };
        let Some(class) = group.class else { return this };
        let ancestry = classes[class].ancestry;
        // With one vptr and no virtual base, the bases do not matter.
        let matter = ancestry.has_virtual_bases || this.vptr_offsets != [0];
        let all = matter.then(|| graph::subobjects(classes, class)).flatten();
        this.complete = ancestry.is_complete && (all.is_some() || !matter);

        let whole = Subobject { class, within: None, offset: 0, is_public: true };
        let mut starts = FxHashMap::from_iter([(None, 0_i64)]);
        for subobject in all.unwrap_or_else(|| vec![whole]) {
            let Some(start) = starts.get(&subobject.within) else { continue };
            let offset = start.wrapping_add(subobject.offset);
            this.all.push((subobject, offset));
            for base in classes[subobject.class].known_bases().iter().filter(|it| it.is_virtual) {
                match this.read_vbase(types, (subobject.class, offset), base.class) {
                    Some(distance) => {
                        starts.entry(Some(base.class)).or_insert(offset.wrapping_add(distance));
                    }
                    None => this.complete = false,
                }
            }
        }
        this
    }

    fn read_vbase(
        &mut self,
        types: &TypeInfos<'_>,
        (owner, offset): (ClassId, i64),
        base: ClassId,
    ) -> Option<i64> {
        let (entries, table) = (self.group.entries, *self.tables.get(&offset)?);
        let position = types.vbase_positions.get(&(owner, base))?.checked_neg()?;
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
    pub fn owner(&self, table: usize) -> Option<Subobject> {
        let here = self.all.iter().filter(|&&(_, offset)| offset == self.vptr_offsets[table]);
        graph::owner(self.classes, here.map(|&(subobject, _)| subobject))
    }

    /// The places of a table's vbase offsets.
    pub fn vbase_places(&self, table: usize) -> Vec<Address> {
        let (entries, here) = (self.group.entries, self.vptr_offsets[table]);
        let direct = self.direct.iter().filter(|&&(at, ..)| at == table);
        let mut placed: FxHashMap<_, _> = direct.clone().map(|&(_, at, base)| (base, at)).collect();
        let mut places: Vec<_> = direct.map(|&(_, at, _)| at).collect();
        // The bases that share a vptr share the entry for a virtual base too.
        places.sort_unstable();
        places.dedup();
        if self.direct.is_empty() && self.complete {
            return places;
        }
        // The entries for indirect virtual bases are known by their values. A vcall offset can have
        // the same, so the entry after that of the base before it in graph order comes first.
        let owner =
            self.owner(table).filter(|it| self.classes[it.class].ancestry.has_virtual_bases);
        let order = owner.and_then(|owner| graph::subobjects(self.classes, owner.class));
        let (mut wanted, mut previous) = (Vec::new(), None);
        for base in order.iter().flatten().filter(|it| it.is_virtual()).map(|it| it.class) {
            if !placed.contains_key(&base)
                && let Some((_, offset)) =
                    self.all.iter().find(|(it, _)| it.is_virtual() && it.class == base)
            {
                let distance = offset.wrapping_sub(here);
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
        let outermost = places.iter().copied().min().unwrap_or(Address::MAX);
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
            } else if !self.complete && table == 0 && value == 0 && places.is_empty() {
                // Vcall offsets, or that of a virtual base which shares the vptr, come first.
                continue;
            } else if wanted.is_empty() && place < outermost {
                break;
            }
        }
        places
    }

    /// Where RTTI is missing: whether `distance` leads from one of the group's vptrs to a later
    /// one. The vcall offsets of a secondary table nearly always lead backwards.
    fn leads_to_unknown_base(&self, table: usize, distance: i64) -> bool {
        distance > 0 && self.tables.contains_key(&self.vptr_offsets[table].wrapping_add(distance))
    }

    /// How many of the subobjects are of this class, the whole object aside.
    pub fn count(&self, class: ClassId) -> usize {
        self.all.iter().skip(1).filter(|(subobject, _)| subobject.class == class).count()
    }
}
