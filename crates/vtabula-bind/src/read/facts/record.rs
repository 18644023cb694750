//! A class, and its members.

use std::rc::Rc;

use vtabula_abi::{Access, Extent};

use super::{Declaration, FunctionId, Name, RecordId, Type, TypeId};

/// A class, struct or union.
#[derive(Debug, Default)]
pub struct Record {
    pub declaration: Declaration,
    pub is_union: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    /// It is trivial and has standard layout.
    pub is_pod: bool,
    /// It is made from a template.
    pub is_instance: bool,
    /// It is an instance whose bases this libclang cannot list, so `bases` lacks them.
    pub has_unlisted_bases: bool,
    /// It is marked `[[clang::trivial_abi]]`.
    pub has_trivial_abi: bool,
    /// Those that are types.
    pub template_arguments: Vec<Rc<Type>>,
    pub bases: Vec<Base>,
    pub fields: Vec<Field>,
    /// It declares one itself.
    pub has_virtual_function: bool,
    /// It declares something called `begin`, as a member or a friend.
    pub declares_begin: bool,
    /// Its namespace, which is not `std`, declares something called `begin`.
    pub is_beside_begin: bool,
    pub special: SpecialMembers,
    pub allocators: Vec<Allocator>,
    /// Its member functions but for templates. Read only for the classes that get theirs bound.
    pub methods: Vec<FunctionId>,
    /// Its members as they are written, which for an instance is in its template. Read along with
    /// `methods`.
    pub members: Vec<Member>,
    /// The functions that it is the first to declare, as its friends. Read along with `methods`.
    pub friends: Vec<Member>,
}

impl Record {
    /// `None` if it is only declared, or not instantiated.
    pub fn extent(&self) -> Option<Extent> {
        self.declaration.ty.extent
    }

    /// Its full name, with template arguments.
    pub fn spelling(&self) -> &str {
        &self.declaration.ty.bare
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Base {
    pub record: RecordId,
    pub is_virtual: bool,
    pub access: Access,
}

#[derive(Debug, Default)]
pub struct Field {
    pub name: Name,
    pub ty: Rc<Type>,
    /// That of its type, without what a typedef adds.
    pub natural_align: Option<u64>,
    pub bit_offset: Option<u64>,
    pub bit_width: Option<u64>,
    pub is_mutable: bool,
}

/// The special members that a class declares. An implicit one is declared only once it is needed.
#[derive(Debug, Default)]
pub struct SpecialMembers {
    pub copy_constructors: Vec<SpecialMember>,
    pub move_constructors: Vec<SpecialMember>,
    pub destructor: Option<SpecialMember>,
    pub has_pure_destructor: bool,
    pub has_move_assignment: bool,
    pub has_provided_copy_assignment: bool,
    /// Its copy assignment is deleted or private, or is missing beside a move.
    pub forbids_copy_assignment: bool,
    pub has_provided_constructor: bool,
    pub has_constructor_template: bool,
    /// It has a constructor or constructor template with a body, or a field with a default value.
    pub runs_code_when_built: bool,
}

impl SpecialMembers {
    /// The copy and the move constructors.
    pub fn copiers(&self) -> impl Iterator<Item = &SpecialMember> + Clone {
        self.copy_constructors.iter().chain(&self.move_constructors)
    }

    pub fn has_provided_destructor(&self) -> bool {
        self.destructor.is_some_and(|one| one.body.is_provided())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SpecialMember {
    pub access: Access,
    pub body: Body,
}

impl SpecialMember {
    /// Whether code outside the class may call it.
    pub fn is_usable(&self) -> bool {
        self.access == Access::Public && !self.body.is_deleted
    }
}

/// Who writes a function's body. One that the compiler cannot write is both defaulted and deleted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub is_defaulted: bool,
    pub is_deleted: bool,
}

impl Body {
    /// Whether the programmer writes it.
    pub fn is_provided(self) -> bool {
        !self.is_defaulted && !self.is_deleted
    }
}

/// A way to build an object from another of its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Copier {
    Copy,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AllocationOperator {
    New,
    Delete,
}

/// One overload of a class's `operator new` or `operator delete`.
#[derive(Debug)]
pub struct Allocator {
    pub operator: AllocationOperator,
    /// The parameters after the first. `None` for a placement form.
    pub extras: Option<Vec<AllocatorExtra>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocatorExtra {
    Size,
    Alignment,
}

#[derive(Debug)]
pub struct Member {
    pub name: Name,
    pub kind: MemberKind,
}

#[derive(Debug)]
pub enum MemberKind {
    /// A member function. [`Record::methods`] describes it.
    Function {
        overrides: bool,
    },
    FunctionTemplate,
    /// A using-declaration, with its source.
    Using(String),
    /// Static data, and its type.
    Variable(Rc<Type>),
    /// A class or enum.
    Type(TypeId),
    Typedef,
    TypeTemplate,
    VariableTemplate,
    Friend(FunctionId),
    FriendTemplate,
    /// Libclang shows these three only as they are written in the instance's template.
    TypeOfInstance,
    DataOfInstance,
    FriendOfInstance,
    /// A field, or something that declares no name.
    Other,
}
