//! The output: where everything in an object is.

use crate::{ClassId, ConstructionVtables, Member, Vbtable, Vtable, VttEntry};

/// The layout of one class on one target.
///
/// Sizes and offsets are in bytes, and offsets count from the start of a complete object of this
/// class, unless stated otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// `sizeof`.
    pub size: u64,
    /// `alignof`.
    pub align: u64,
    /// The ABI's *dsize*: the size less the tail padding that others may use. On MSVC, `size`.
    pub data_size: u64,
    /// The ABI's *nvsize*: the room it takes as a base, without its virtual bases.
    pub non_virtual_size: u64,
    /// The ABI's *nvalign*: its alignment as a base.
    pub non_virtual_align: u64,
    /// It holds no data and no table pointer.
    pub is_empty: bool,
    /// It declares or inherits a virtual function.
    pub is_polymorphic: bool,
    /// Some final overrider is pure.
    pub is_abstract: bool,
    /// It declares or inherits a virtual destructor.
    pub has_virtual_destructor: bool,
    /// The offset **in bits** of each of [`Class::fields`](crate::Class::fields).
    pub field_bit_offsets: Vec<u64>,
    /// The base whose vptr this class shares and whose table it extends.
    pub primary_base: Option<SubobjectId>,
    /// It adds a vptr at offset 0 and shares no base's.
    pub has_own_vptr: bool,
    /// MSVC: the vbptr through which this class finds its virtual bases, its own or a base's.
    pub vbptr_offset: Option<u64>,
    /// MSVC: that vbptr is no base's.
    pub has_own_vbptr: bool,
    /// The object itself, then every direct and indirect base: depth first, left to right, and a
    /// virtual base only where it is first met (the ABI's *inheritance graph order*).
    pub subobjects: Vec<Subobject>,
    /// Every direct and indirect virtual base, in order of construction.
    pub virtual_bases: Vec<VirtualBase>,
    /// One table for each vptr in the object. On Itanium they come in the order of the vtable group
    /// (`_ZTV`), which is their entries end to end.
    pub vtables: Vec<Vtable>,
    /// How to call each virtual function that this class itself declares, an implicit virtual
    /// destructor included. An inherited one is called on the base that declares it.
    pub virtual_calls: Vec<VirtualCall>,
    /// MSVC: one table for each vbptr in the object.
    pub vbtables: Vec<Vbtable>,
    /// Itanium: the tables in force while a base that has virtual bases is built or destroyed.
    pub construction_vtables: Vec<ConstructionVtables>,
    /// Itanium: the virtual table table (`_ZTT`). Empty without virtual bases.
    pub vtt: Vec<VttEntry>,
}

impl Layout {
    /// The subobject with that id.
    pub fn subobject(&self, id: SubobjectId) -> &Subobject {
        &self.subobjects[id.0]
    }

    /// Every subobject of that class. More than one makes a conversion to it ambiguous.
    pub fn subobjects_of(&self, class: ClassId) -> impl Iterator<Item = SubobjectId> {
        self.subobject_ids().filter(move |&id| self.subobject(id).class == class)
    }

    pub(crate) fn subobject_ids(&self) -> impl DoubleEndedIterator<Item = SubobjectId> + use<> {
        (0..self.subobjects.len()).map(SubobjectId)
    }

    /// The virtual base of that class, if there is one.
    pub fn virtual_base(&self, class: ClassId) -> Option<&VirtualBase> {
        self.virtual_bases.iter().find(|base| base.class == class)
    }

    /// How to call a member of this class, if it is virtual.
    pub fn virtual_call(&self, member: Member) -> Option<&VirtualCall> {
        self.virtual_calls.iter().find(|call| call.member == member)
    }

    /// How a pointer to this class, whatever the object's dynamic type, becomes one to that base.
    pub fn upcast(&self, base: SubobjectId) -> Upcast {
        let base = self.subobject(base);
        let root = self.subobject(base.root);
        let virtual_base = self.virtual_base(root.class).map(|root| root.lookup);
        Upcast { virtual_base, offset: base.offset - root.offset }
    }
}

/// An index into [`Layout::subobjects`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubobjectId(pub usize);

impl SubobjectId {
    /// The complete object.
    pub const COMPLETE: Self = Self(0);
}

/// A base within a complete object, or that object itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subobject {
    /// Its class.
    pub class: ClassId,
    /// Where it starts.
    pub offset: u64,
    /// It is a virtual base.
    pub is_virtual: bool,
    /// Some path of public bases leads to it from the complete object.
    pub is_public: bool,
    /// The subobject of which it is a direct non-virtual base. `None` for the complete object and for
    /// virtual bases.
    pub parent: Option<SubobjectId>,
    /// Where following `parent` ends. The distance from there is the same in every derived class.
    pub root: SubobjectId,
    /// The subobject for each of its [`Class::bases`](crate::Class::bases).
    pub bases: Vec<SubobjectId>,
}

/// A direct or indirect virtual base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VirtualBase {
    /// Its class.
    pub class: ClassId,
    /// Its subobject.
    pub subobject: SubobjectId,
    /// Where it starts in a complete object. In a derived class it may be elsewhere.
    pub offset: u64,
    /// How to find it when the dynamic type is not known.
    pub lookup: OffsetLookup,
    /// MSVC: the four bytes before it are a vtordisp, which is zero in a finished object.
    pub has_vtordisp: bool,
}

/// An offset that is read from a table at run time. It turns a pointer `p` into
///
/// ```text
/// p + pointer_offset + *(*(p + pointer_offset) + entry_offset)
/// ```
///
/// On Itanium the table is the vtable and the entry an `isize`. On MSVC they are the vbtable and an
/// `i32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OffsetLookup {
    /// Where the pointer to the table is. Always 0 on Itanium.
    pub pointer_offset: i64,
    /// Where the entry is, in bytes from where that pointer points.
    pub entry_offset: i64,
}

/// A conversion from a pointer to a class into a pointer to its base. Null stays null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Upcast {
    /// First go to this virtual base.
    pub virtual_base: Option<OffsetLookup>,
    /// Then add this.
    pub offset: u64,
}

impl Upcast {
    /// Whether it leaves every pointer as it is.
    pub fn is_identity(&self) -> bool {
        *self == Self::default()
    }
}

/// How to call a virtual function, given a pointer to the class that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VirtualCall {
    /// The function.
    pub member: Member,
    /// The way to the vptr, whose address is also the `this` to pass. The identity on Itanium.
    pub vptr: Upcast,
    /// An index into that table's [`Vtable::slots`]. For an Itanium destructor it is the complete
    /// one's, and the deleting one follows.
    pub slot: usize,
    /// What a direct call of this very function adds to the pointer, whatever the dynamic type. An
    /// MSVC function expects the `this` of its slot; on Itanium this is 0. For a destructor it
    /// describes the deleting one.
    pub this_offset: u64,
}
