//! The output: what is in the tables that objects point to.

use crate::{ClassId, Function, OffsetLookup, SubobjectId, Upcast};

/// The table behind one vptr: an Itanium primary or secondary vtable, or an MSVC vftable.
///
/// In memory it is `header` and then `slots`, one pointer-sized word each. The vptr holds the address
/// of `slots[0]`, the *address point*.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vtable {
    /// Where the vptr is in the complete object.
    pub offset: u64,
    /// The outermost subobject that uses this vptr.
    pub subobject: SubobjectId,
    /// The index of the address point, in words from the start of the symbol: of the whole group on
    /// Itanium, and 1 on MSVC.
    pub address_point: usize,
    /// The entries before the address point, by rising address.
    pub header: Vec<HeaderEntry>,
    /// The function pointers.
    pub slots: Vec<Slot>,
    /// MSVC: the bases that the symbol names to tell it from the class's other vftables.
    pub name_path: Vec<ClassId>,
}

/// A vtable entry before the address point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderEntry {
    /// Itanium: from this vptr to the final overrider's class, for a virtual thunk.
    VcallOffset(i64),
    /// Itanium: from this vptr to a virtual base.
    VbaseOffset {
        /// The virtual base.
        base: ClassId,
        /// The distance.
        offset: i64,
    },
    /// Itanium: from this vptr to the start of the object.
    OffsetToTop(i64),
    /// Itanium: the address of this class's `std::type_info`.
    TypeInfo(ClassId),
    /// MSVC: the address of a complete object locator that holds these values.
    Locator {
        /// From the start of the object to this vptr.
        offset: u64,
        /// How far before this vptr its vtordisp is, or 0 without one.
        vtordisp_offset: u64,
    },
}

/// A function pointer in a vtable. With an adjustment it points to a thunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// The declaration that brought this slot about. The slot returns what that returns.
    pub introduced_by: Function,
    /// The final overrider.
    pub overrider: Function,
    /// The subobject whose member the final overrider is.
    pub overrider_subobject: SubobjectId,
    /// Which entry point of the overrider.
    pub kind: SlotKind,
    /// Whether the slot leads to the overrider at all.
    pub state: SlotState,
    /// From the address of the vptr to the `this` that the overrider expects.
    pub this_adjustment: ThisAdjustment,
    /// From the overrider's covariant result to what callers of this slot expect.
    pub return_adjustment: Upcast,
}

impl Slot {
    /// Whether the pointer leads to a thunk that adjusts `this` or the result.
    pub fn is_thunk(&self) -> bool {
        self.state == SlotState::Callable
            && !(self.this_adjustment.is_identity() && self.return_adjustment.is_identity())
    }
}

/// Which entry point of a function a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    /// Any function but a destructor.
    Method,
    /// Itanium `D1`: destroys the object.
    CompleteDestructor,
    /// Itanium `D0`: destroys the object and frees it.
    DeletingDestructor,
    /// MSVC: takes an `unsigned` of flags, destroys the object, frees it if bit 0 is set, and returns
    /// its address.
    ScalarDeletingDestructor,
}

/// What a slot's pointer leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotState {
    /// The final overrider, or a thunk to it.
    Callable,
    /// `__cxa_pure_virtual` or `_purecall`.
    Pure,
    /// `__cxa_deleted_virtual` or `_purecall`.
    Deleted,
    /// Itanium: nothing. The slot came from a primary virtual base that lies elsewhere in this
    /// object, and every call goes through that base's vptr.
    Unused,
}

/// What a thunk does to `this`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ThisAdjustment {
    /// Added before `dynamic` on Itanium, and after it on MSVC.
    pub fixed: i64,
    /// The part that is read at run time.
    pub dynamic: Option<DynamicAdjustment>,
}

impl ThisAdjustment {
    /// Whether it leaves `this` as it is.
    pub fn is_identity(&self) -> bool {
        *self == Self::default()
    }
}

/// The part of a [`ThisAdjustment`] that is read at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DynamicAdjustment {
    /// Itanium: add a vcall offset.
    VcallOffset(OffsetLookup),
    /// MSVC: subtract a vtordisp.
    Vtordisp {
        /// Where the vtordisp is, from `this`.
        offset: i64,
        /// For a `vtordispex` thunk, the virtual base to go to next.
        virtual_base: Option<OffsetLookup>,
    },
}

/// MSVC: the table behind one vbptr.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vbtable {
    /// Where the vbptr is in the complete object.
    pub offset: u64,
    /// The outermost subobject that uses this vbptr.
    pub subobject: SubobjectId,
    /// The `i32` entries.
    pub entries: Vec<VbtableEntry>,
    /// The bases that the symbol names to tell it from the class's other vbtables.
    pub name_path: Vec<ClassId>,
}

/// The distance from a vbptr to a subobject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VbtableEntry {
    /// In the first entry, the class that added the vbptr. In the others, a virtual base.
    pub class: ClassId,
    /// The distance.
    pub offset: i64,
}

/// Itanium: the vtable group (`_ZTC`) of a base under construction, with that base's overriders and
/// the complete object's offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConstructionVtables {
    /// The base.
    pub subobject: SubobjectId,
    /// Its tables. Their offsets and subobjects are those of the complete object.
    pub vtables: Vec<Vtable>,
}

/// Itanium: an entry of the VTT, which holds an address point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VttEntry {
    /// The subobject whose vptr is set from this entry.
    pub subobject: SubobjectId,
    /// An index into [`Layout::construction_vtables`](crate::Layout::construction_vtables), or `None`
    /// for the class's own tables. A base's constructor is passed the address of the first entry
    /// that names that base's group.
    pub group: Option<usize>,
    /// An index into that group's tables.
    pub vtable: usize,
}
