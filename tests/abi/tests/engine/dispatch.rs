//! Follows the tables as compiled code would. This covers what the dumps do not show, and the
//! hierarchies that clang gets wrong.

use abi_tests::generate::{Options, generate};
use abi_tests::shapes::renumber;
use vtabula_abi::{
    Abi, Class, ClassId, DynamicAdjustment, Function, HeaderEntry, Layout, OffsetLookup, Slot,
    SlotState, Subobject, SubobjectId, Target, Upcast, Vtable, lay_out,
};

use crate::sample;

/// A finished object at address 0.
pub struct Object<'a> {
    pub target: Target,
    pub layouts: &'a [Layout],
    pub layout: &'a Layout,
}

impl Object<'_> {
    fn vtable(&self, address: i64) -> &Vtable {
        self.layout.vtables.iter().find(|table| table.offset as i64 == address).expect("a vptr")
    }

    fn look_up(&self, address: i64, lookup: OffsetLookup) -> i64 {
        let pointer = address + lookup.pointer_offset;
        if self.target.abi() == Abi::Msvc {
            let table = self.layout.vbtables.iter().find(|table| table.offset as i64 == pointer);
            return pointer
                + table.expect("a vbptr").entries[lookup.entry_offset as usize / 4].offset;
        }
        let header = &self.vtable(pointer).header;
        match header
            [header.len() - (-lookup.entry_offset as u64 / self.target.pointer_size()) as usize]
        {
            HeaderEntry::VcallOffset(offset) | HeaderEntry::VbaseOffset { offset, .. } => {
                pointer + offset
            }
            other => panic!("{other:?} is no offset"),
        }
    }

    pub fn upcast(&self, address: i64, upcast: Upcast) -> i64 {
        upcast.virtual_base.map_or(address, |base| self.look_up(address, base))
            + upcast.offset as i64
    }

    /// The slot that a call on `receiver` reaches, and the `this` that its function gets, as an
    /// address of the function's class.
    pub fn call(&self, receiver: &Subobject, call: &vtabula_abi::VirtualCall) -> (&Slot, i64) {
        let vptr = self.upcast(receiver.offset as i64, call.vptr);
        let slot = &self.vtable(vptr).slots[call.slot];
        let fixed = slot.this_adjustment.fixed;
        let this = match slot.this_adjustment.dynamic {
            Some(DynamicAdjustment::VcallOffset(lookup)) => self.look_up(vptr + fixed, lookup),
            Some(DynamicAdjustment::Vtordisp { virtual_base: Some(base), .. }) => {
                self.look_up(vptr, base) + fixed
            }
            _ => vptr + fixed,
        };
        let entry = self.layouts[slot.overrider.class].virtual_call(slot.overrider.member).unwrap();
        (slot, this - entry.this_offset as i64)
    }

    fn contains(&self, outer: SubobjectId, inner: SubobjectId) -> bool {
        outer == inner
            || self.layout.subobject(outer).bases.iter().any(|&b| self.contains(b, inner))
    }

    /// By the standard's definition: of the subobjects around `inner` that declare the function, the
    /// one around all the others.
    fn final_overrider(
        &self,
        classes: &[Class],
        inner: SubobjectId,
        function: Function,
    ) -> SubobjectId {
        let key = |f: Function| {
            f.declaration(classes).filter(|m| !m.is_destructor()).map(|m| (&m.name, &m.signature))
        };
        let declares = |class: ClassId| {
            let mut calls = self.layouts[class].virtual_calls.iter();
            calls.any(|call| key(Function { class, member: call.member }) == key(function))
        };
        let around: Vec<_> = (0..self.layout.subobjects.len())
            .map(SubobjectId)
            .filter(|&outer| {
                declares(self.layout.subobject(outer).class) && self.contains(outer, inner)
            })
            .collect();
        *around
            .iter()
            .find(|&&outer| around.iter().all(|&other| self.contains(outer, other)))
            .unwrap()
    }
}

/// Makes every virtual call on every subobject of the last class. Gives their number.
fn call_everything(classes: &[Class], target: Target) -> usize {
    let layouts = &lay_out(classes, target).unwrap();
    let object = Object { target, layouts, layout: layouts.last().unwrap() };
    let mut calls = 0;
    for (id, receiver) in (0..).map(SubobjectId).zip(&object.layout.subobjects) {
        assert_eq!(object.upcast(0, object.layout.upcast(id)), receiver.offset as i64);
        for call in &layouts[receiver.class].virtual_calls {
            let function = Function { class: receiver.class, member: call.member };
            let context = format!("{} on {target}", function.name(classes));
            let (slot, this) = object.call(receiver, call);
            let expected = object.final_overrider(classes, id, function);
            assert_eq!(slot.overrider_subobject, expected, "{context}");
            assert_eq!(slot.overrider.class, object.layout.subobject(expected).class, "{context}");
            assert_ne!(slot.state, SlotState::Unused, "{context}");
            if slot.state != SlotState::Callable {
                continue;
            }
            assert_eq!(this, object.layout.subobject(expected).offset as i64, "{context}");
            let results = [slot.overrider, function].map(|f| f.declaration(classes)?.returns);
            if let [Some(given), Some(wanted)] = results {
                let result = Object { layout: &layouts[given], ..object };
                let wanted = result.layout.subobjects_of(wanted).next().unwrap();
                let wanted = result.layout.subobject(wanted).offset as i64;
                assert_eq!(result.upcast(0, slot.return_adjustment), wanted, "{context}");
            }
            calls += 1;
        }
    }
    calls
}

#[test]
fn every_call_reaches_the_final_overrider() {
    for target in Target::ALL {
        let hierarchies = sample(target).iter();
        let calls: usize = hierarchies.map(|h| call_everything(&h.classes, target)).sum();
        assert!(calls > 200, "only {calls} calls on {target}");
    }
}

#[test]
fn calls_also_arrive_where_clang_is_at_fault() {
    let options = Options { rich_data: false, ..Options::everything(&[Target::X86_64_MSVC]) };
    let drafts: Vec<_> = (0..600).flat_map(|seed| generate(seed, &options).set_aside).collect();
    let calls: usize =
        drafts.iter().map(|(_, draft)| call_everything(draft, Target::X86_64_MSVC)).sum();
    assert!(calls > 20, "only {calls} calls");
}

#[test]
fn the_order_of_classes_does_not_matter() {
    let offsets = |layout: &Layout| {
        let slots = layout.vtables.iter().flat_map(|table| &table.slots);
        let thunks: Vec<_> = slots.map(|s| (s.this_adjustment, s.return_adjustment)).collect();
        (layout.size, layout.subobjects.iter().map(|base| base.offset).collect::<Vec<_>>(), thunks)
    };
    for target in [Target::X86_64_LINUX, Target::X86_64_MSVC] {
        for classes in sample(target).iter().map(|hierarchy| &hierarchy.classes) {
            let mirror =
                |class: &Class| renumber(class.clone(), |id| ClassId(classes.len() - 1 - id.0));
            let reversed: Vec<Class> = classes.iter().rev().map(mirror).collect();
            let [forward, backward] = [classes, &reversed].map(|all| lay_out(all, target).unwrap());
            assert!(forward.iter().map(offsets).eq(backward.iter().rev().map(offsets)));
        }
    }
}
