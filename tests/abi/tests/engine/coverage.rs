//! The hierarchies that are compared with clang's have every feature that the engine has.

use vtabula_abi::{
    Abi, Class, DynamicAdjustment, HeaderEntry, Layout, Slot, SlotKind, SlotState, Subobject,
    Target, Type, lay_out,
};

use crate::sample;

struct Case<'a> {
    class: &'a Class,
    layout: &'a Layout,
    classes: &'a [Class],
    layouts: &'a [Layout],
}

impl Case<'_> {
    fn has_slot(&self, wanted: impl Fn(&Slot) -> bool) -> bool {
        self.layout.vtables.iter().flat_map(|table| &table.slots).any(wanted)
    }

    fn has_header(&self, wanted: impl Fn(&HeaderEntry) -> bool) -> bool {
        self.layout.vtables.iter().flat_map(|table| &table.header).any(wanted)
    }

    fn has_base(&self, wanted: impl Fn(&Subobject, &Layout) -> bool) -> bool {
        self.layout.subobjects[1..].iter().any(|base| wanted(base, &self.layouts[base.class]))
    }

    fn has_field(&self, wanted: impl Fn(&vtabula_abi::Field, u64) -> bool) -> bool {
        self.class.fields.iter().zip(&self.layout.field_bit_offsets).any(|(f, &bit)| wanted(f, bit))
    }

    /// The order of the slots of two overloads that the class introduces, against their declarations'.
    fn has_overloads(&self, in_order: bool) -> bool {
        let slots = self.layout.vtables.first().map_or(&[][..], |table| &table.slots);
        slots.windows(2).any(|pair| {
            let [a, b] = [pair[0].introduced_by, pair[1].introduced_by];
            let [first, second] = [a, b].map(|f| f.declaration(self.classes).map(|m| &m.name));
            a != b && a.class == b.class && first == second && (a < b) == in_order
        })
    }
}

type Feature = (&'static str, fn(&Case<'_>) -> bool);

const SHARED: &[Feature] = &[
    ("single inheritance", |c| c.class.bases.len() == 1 && c.layout.primary_base.is_some()),
    ("several vptrs", |c| c.layout.vtables.len() > 2),
    ("a primary base that is not first", |c| c.layout.primary_base.is_some_and(|id| id.0 > 1)),
    ("a repeated base", |c| c.has_base(|base, _| c.layout.subobjects_of(base.class).count() > 1)),
    ("a shared base", |c| {
        let paths = |id| c.layout.subobjects.iter().filter(|s| s.bases.contains(id)).count();
        c.layout.virtual_bases.iter().any(|base| paths(&base.subobject) > 1)
    }),
    ("a private base", |c| c.has_base(|base, _| !base.is_public)),
    ("an empty base at 0", |c| c.has_base(|base, own| own.is_empty && base.offset == 0)),
    ("an empty base moved on", |c| c.layout.is_empty && c.has_base(|base, _| base.offset > 0)),
    ("a bit-field within a byte", |c| c.has_field(|_, bit| bit % 8 != 0)),
    ("a bit-field of no width", |c| c.has_field(|field, _| field.bit_width == Some(0))),
    ("an array of classes", |c| {
        c.has_field(|field, _| matches!(field.ty.elements(), (Type::Class(_), 2..)))
    }),
    ("an opaque field", |c| c.has_field(|field, _| matches!(field.ty, Type::Opaque { .. }))),
    ("a union", |c| c.class.is_union && c.class.fields.len() > 1),
    ("alignas on a class", |c| c.class.align.is_some() && !c.class.is_gnu_aligned),
    ("alignas on a field", |c| c.has_field(|field, bit| field.align == Some(32) && bit > 0)),
    ("#pragma pack", |c| c.class.pack.is_some_and(|pack| pack < 4) && !c.layout.vtables.is_empty()),
    ("a packed class", |c| c.class.is_packed && c.class.fields.len() > 1),
    ("a final class", |c| c.class.is_final && c.layout.is_polymorphic),
    ("a final function", |c| c.class.methods.iter().any(|method| method.is_final)),
    ("a pure function", |c| c.has_slot(|slot| slot.state == SlotState::Pure)),
    ("a deleted function", |c| c.has_slot(|slot| slot.state == SlotState::Deleted)),
    ("a using-declaration", |c| c.class.methods.iter().any(|method| method.signature.is_empty())),
    ("an implicit virtual destructor", |c| {
        c.has_slot(|slot| slot.overrider.declaration(c.classes).is_none())
    }),
    ("a fixed thunk", |c| c.has_slot(|slot| slot.this_adjustment.fixed != 0)),
    ("an override from a sibling", |c| {
        c.has_slot(|slot| slot.overrider_subobject.0 > 0 && slot.this_adjustment.dynamic.is_some())
    }),
    ("a covariant result at an offset", |c| c.has_slot(|slot| slot.return_adjustment.offset > 0)),
    ("a covariant result in a virtual base", |c| {
        c.has_slot(|slot| slot.return_adjustment.virtual_base.is_some())
    }),
];

const ITANIUM: &[Feature] = &[
    ("overloads in order", |c| c.has_overloads(true)),
    ("two destructor slots", |c| c.has_slot(|slot| slot.kind == SlotKind::DeletingDestructor)),
    ("a nearly empty primary base", |c| {
        c.layout.primary_base.is_some_and(|base| c.layout.subobject(base).is_virtual)
    }),
    ("a lost primary base", |c| c.has_slot(|slot| slot.state == SlotState::Unused)),
    ("a field in tail padding", |c| {
        c.has_base(|base, own| {
            let padding = base.offset + own.data_size..base.offset + own.size;
            own.data_size > 0 && c.has_field(|_, bit| padding.contains(&(bit / 8)))
        })
    }),
    ("an overlapping member", |c| {
        let overlaps = |field: &vtabula_abi::Field, bit| field.no_unique_address && bit == 0;
        !c.layout.vtables.is_empty() && c.has_field(overlaps)
    }),
    ("a vcall offset", |c| c.has_header(|e| matches!(e, HeaderEntry::VcallOffset(..0)))),
    ("a vbase offset", |c| {
        c.has_header(|e| matches!(e, HeaderEntry::VbaseOffset { offset: 1.., .. }))
    }),
    ("a virtual thunk with a fixed part", |c| {
        c.has_slot(|slot| slot.this_adjustment.dynamic.is_some() && slot.this_adjustment.fixed != 0)
    }),
    ("a secondary construction vtable", |c| {
        c.layout.construction_vtables.iter().any(|group| group.vtables.len() > 1)
    }),
    ("a sub-VTT of a virtual base", |c| {
        c.layout.construction_vtables.iter().any(|g| c.layout.subobject(g.subobject).is_virtual)
    }),
];

const MSVC: &[Feature] = &[
    ("overloads reversed", |c| c.has_overloads(false)),
    ("one destructor slot", |c| c.has_slot(|slot| slot.kind == SlotKind::ScalarDeletingDestructor)),
    ("several vbtables", |c| c.layout.vbtables.len() > 1),
    ("a base's vbptr", |c| c.layout.vbptr_offset.is_some() && !c.layout.has_own_vbptr),
    ("a vbptr after a base", |c| c.layout.has_own_vbptr && c.layout.primary_base.is_some()),
    ("a vtordisp", |c| c.layout.virtual_bases.iter().any(|base| base.has_vtordisp)),
    ("a vtordispex thunk", |c| {
        c.has_slot(|slot| {
            matches!(
                slot.this_adjustment.dynamic,
                Some(DynamicAdjustment::Vtordisp { virtual_base: Some(_), .. })
            )
        })
    }),
    ("a call through a virtual base", |c| {
        c.layout.virtual_calls.iter().any(|call| call.vptr.virtual_base.is_some())
    }),
    ("a table named for two bases", |c| c.layout.vtables.iter().any(|t| t.name_path.len() > 1)),
    ("empty_bases", |c| c.class.empty_bases && c.has_base(|_, own| own.is_empty)),
];

#[test]
fn the_sample_of_each_abi_has_every_feature() {
    for (abi, own) in [(Abi::Itanium, ITANIUM), (Abi::Msvc, MSVC)] {
        let mut missing: Vec<&Feature> = SHARED.iter().chain(own).collect();
        for target in Target::ALL.into_iter().filter(|target| target.abi() == abi) {
            for classes in sample(target).iter().map(|hierarchy| &hierarchy.classes) {
                let layouts = &lay_out(classes, target).unwrap();
                for (class, layout) in classes.iter().zip(layouts) {
                    missing.retain(|(_, is_in)| !is_in(&Case { class, layout, classes, layouts }));
                }
            }
        }
        assert_eq!(missing.iter().map(|(name, _)| *name).collect::<Vec<_>>(), [""; 0], "{abi:?}");
    }
}
