//! What the headers say about classes and functions. Nothing here refers to libclang.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::hash::Hash;
use std::ops::Index;
use std::rc::Rc;

use vtabula_abi::rules::calls::Convention;
use vtabula_abi::{Access, ClassId, Extent, Layout, Target};

use crate::Place;
pub use crate::clang::Evaluated;
use crate::clang::LISTS_INSTANCES;

/// The requested classes and functions, and every type that they lead to.
pub struct Facts {
    pub target: Target,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    pub functions: Vec<Function>,
    pub layouts: Layouts,
    /// The classes that were probed, and over which C++'s range-for works.
    pub ranges: HashMap<RecordId, Range>,
}

/// What a range-for finds in a class.
#[derive(Debug)]
pub struct Range {
    /// The type of `*begin`.
    pub item: Rc<Type>,
    /// It works on a `const` object, and `item` is what it finds there.
    pub is_const: bool,
}

/// Defines the index of one of the lists in [`Facts`].
macro_rules! index {
    ($id:ident, $list:ident: $item:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Facts {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }
    };
}

index!(RecordId, records: Record);
index!(EnumId, enums: Enum);
index!(FunctionId, functions: Function);

/// A type that has a declaration of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeId {
    Record(RecordId),
    Enum(EnumId),
}

impl TypeId {
    pub fn record(self) -> Option<RecordId> {
        match self {
            Self::Record(record) => Some(record),
            Self::Enum(_) => None,
        }
    }
}

impl From<RecordId> for TypeId {
    fn from(id: RecordId) -> Self {
        Self::Record(id)
    }
}

impl From<EnumId> for TypeId {
    fn from(id: EnumId) -> Self {
        Self::Enum(id)
    }
}

impl Index<TypeId> for Facts {
    type Output = Declaration;

    fn index(&self, id: TypeId) -> &Declaration {
        match id {
            TypeId::Record(record) => &self[record].declaration,
            TypeId::Enum(list) => &self[list].declaration,
        }
    }
}

impl Facts {
    pub fn new(target: Target) -> Self {
        let (records, enums, functions, layouts, ranges) = Default::default();
        Self { target, records, enums, functions, layouts, ranges }
    }

    /// The class, then each of its direct and indirect bases once, nearest first.
    pub fn ancestors(&self, class: RecordId) -> Vec<RecordId> {
        breadth_first(class, |class| self[class].bases.iter().map(|base| base.record))
    }

    pub fn is_polymorphic(&self, class: RecordId) -> bool {
        self.ancestors(class).into_iter().any(|one| self[one].has_virtual_function)
    }
}

/// `start`, and then once each thing that `step` leads to, nearest first.
pub fn breadth_first<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    start: T,
    step: impl Fn(T) -> I,
) -> Vec<T> {
    let (mut all, mut seen) = (vec![start], HashSet::from([start]));
    let mut next = 0;
    while let Some(&one) = all.get(next) {
        all.extend(step(one).into_iter().filter(|&found| seen.insert(found)));
        next += 1;
    }
    all
}

/// A type as one place writes it. Two are equal if they differ only in typedefs and in their
/// outermost `const` and `volatile`.
#[derive(Debug, Default)]
pub struct Type {
    /// The same for equal types.
    pub identity: usize,
    pub shape: Shape,
    pub is_const: bool,
    /// `None` for an incomplete type. A reference has the extent of what it refers to.
    pub extent: Option<Extent>,
    /// The typedefs through which it is written, outermost first.
    pub typedefs: Vec<String>,
    /// As it is written.
    pub written: String,
    /// With typedefs resolved.
    pub canonical: String,
    /// Also without the outermost `const` and `volatile`.
    pub bare: String,
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

/// What a type is, with typedefs resolved.
#[derive(Debug, Default)]
pub enum Shape {
    #[default]
    Void,
    Bool,
    /// Plain `char`, whose sign depends on the target.
    Char {
        signed: bool,
    },
    Integer {
        signed: bool,
    },
    Float,
    Double,
    Pointer(Rc<Type>),
    Reference(Rc<Type>),
    RvalueReference(Rc<Type>),
    Record(RecordId),
    Enum(EnumId),
    Function(Prototype),
    /// The length is `None` in `T[]`.
    Array(Rc<Type>, Option<u64>),
    /// `long double`, vectors, pointers to members and the like.
    Other,
}

/// The type of a function.
#[derive(Clone, Debug, Default)]
pub struct Prototype {
    /// With typedefs resolved, and arrays and functions decayed to pointers.
    pub parameters: Vec<Rc<Type>>,
    pub result: Rc<Type>,
    pub is_variadic: bool,
    pub convention: Convention,
}

impl Type {
    pub fn record(&self) -> Option<RecordId> {
        match self.shape {
            Shape::Record(record) => Some(record),
            _ => None,
        }
    }

    /// The class or enum that it is.
    pub fn declared(&self) -> Option<TypeId> {
        match self.shape {
            Shape::Record(record) => Some(record.into()),
            Shape::Enum(list) => Some(list.into()),
            _ => None,
        }
    }

    /// What a pointer or reference leads to.
    pub fn pointee(&self) -> Option<&Self> {
        match &self.shape {
            Shape::Pointer(to) | Shape::Reference(to) | Shape::RvalueReference(to) => Some(to),
            _ => None,
        }
    }

    /// The class that a pointer or reference leads to.
    pub fn record_behind(&self) -> Option<RecordId> {
        self.pointee()?.record()
    }

    /// Whether it is `const` or a reference, so that a field of it cannot be assigned.
    pub fn is_unassignable(&self) -> bool {
        self.is_const || self.element().is_const || self.is_reference()
    }

    /// Whether it is an integer, a character or a floating-point number.
    pub fn is_number(&self) -> bool {
        matches!(
            self.shape,
            Shape::Char { .. } | Shape::Integer { .. } | Shape::Float | Shape::Double
        )
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.shape, Shape::Reference(_) | Shape::RvalueReference(_))
    }

    /// An array's element, through any number of dimensions. Any other type is its own.
    pub fn element(&self) -> &Self {
        match &self.shape {
            Shape::Array(inner, _) => inner.element(),
            _ => self,
        }
    }
}

/// How a declaration is called, and where it stands.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// Without scopes or template arguments. Empty for a field that has no name.
    pub own: String,
    /// The classes and namespaces around it, outermost first.
    pub scopes: Vec<String>,
    pub place: Option<Place>,
    /// The comment in front of it, with its markers.
    pub comment: String,
    pub access: Access,
}

impl Name {
    /// `ns::Class::name`, without template arguments.
    pub fn qualified(&self) -> String {
        self.scopes.iter().chain([&self.own]).map(String::as_str).collect::<Vec<_>>().join("::")
    }

    /// Whether C++ reserves the name for the compiler and its library.
    pub fn is_reserved(&self) -> bool {
        let rest = self.own.strip_prefix('_');
        rest.is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()))
    }

    /// Whether it is a part of the standard library that is not for its users.
    pub fn is_internal(&self) -> bool {
        self.is_reserved()
            && (self.is_in_std() || self.scopes.first().is_some_and(|one| one.starts_with("__")))
    }

    pub fn is_in_std(&self) -> bool {
        self.scopes.first().is_some_and(|outermost| outermost == "std")
    }
}

/// What a class and an enum both have.
#[derive(Debug, Default)]
pub struct Declaration {
    pub name: Name,
    pub ty: Rc<Type>,
    pub is_anonymous: bool,
    /// A function, variable or enumerator of the same scope has its name.
    pub is_hidden: bool,
    /// The class that it is a member of.
    pub outer: Option<RecordId>,
}

#[derive(Debug, Default)]
pub struct Enum {
    pub declaration: Declaration,
    /// The type that holds it.
    pub integer: Rc<Type>,
    pub enumerators: Vec<Enumerator>,
}

#[derive(Debug)]
pub struct Enumerator {
    pub name: Name,
    /// For an unsigned type of 128 bits, its bits.
    pub value: i128,
}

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
pub enum Operator {
    New,
    Delete,
}

/// One overload of a class's `operator new` or `operator delete`.
#[derive(Debug)]
pub struct Allocator {
    pub operator: Operator,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FunctionKind {
    #[default]
    Free,
    Static,
    /// `operator new` or `operator delete`, in any form.
    Allocator,
    Method,
    /// `operator T`
    Conversion,
    /// A copy or move assignment.
    Assignment,
    Constructor,
    Copier(Copier),
    Destructor,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Name,
    pub kind: FunctionKind,
    /// The class that declares it.
    pub class: Option<RecordId>,
    pub prototype: Prototype,
    /// One for each of the prototype's.
    pub parameters: Vec<Parameter>,
    /// Its parameter types and qualifiers, spelt the same in every override: `(int) const`.
    pub signature: String,
    /// The end of `signature`: ` const`.
    pub qualifiers: String,
    pub body: Body,
    /// The compiler has declared it.
    pub is_implicit: bool,
    pub is_const: bool,
    /// It is declared `&&`.
    pub takes_rvalue: bool,
    pub is_noexcept: bool,
    pub is_virtual: bool,
    pub is_pure: bool,
    pub is_final: bool,
    /// The nearest functions of the bases that it overrides.
    pub overridden: Vec<FunctionId>,
    /// The position of a field of its class, if its whole body returns that field.
    pub returned_field: Option<usize>,
}

impl Function {
    /// `ns::Class::name(int) const`
    pub fn full_name(&self) -> String {
        self.name.qualified() + &self.signature
    }

    pub fn is_constructor(&self) -> bool {
        matches!(self.kind, FunctionKind::Constructor | FunctionKind::Copier(_))
    }

    /// Whether it is called on an object, and is no destructor.
    pub fn is_method(&self) -> bool {
        matches!(
            self.kind,
            FunctionKind::Method | FunctionKind::Conversion | FunctionKind::Assignment
        )
    }

    /// How many parameters come before the first that has a default argument.
    pub fn required_parameters(&self) -> usize {
        self.parameters.iter().take_while(|parameter| !parameter.has_default).count()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    /// As it is written, so perhaps an array.
    pub ty: Rc<Type>,
    pub has_default: bool,
}

/// The layout engine's view of the chosen classes, and of all that they derive from or hold.
#[derive(Default)]
pub struct Layouts {
    /// The engine's input. A [`ClassId`] indexes this and the next two.
    pub classes: Vec<vtabula_abi::Class>,
    pub layouts: Vec<Result<Layout, LayoutFault>>,
    pub sources: Vec<LayoutSource>,
    pub ids: HashMap<RecordId, ClassId>,
}

/// The declarations behind one of the engine's classes.
pub struct LayoutSource {
    pub record: RecordId,
    /// One for each of the engine's methods, where the class's members were read.
    pub methods: Vec<Option<FunctionId>>,
}

/// Why a class has no layout.
#[derive(Clone, Debug)]
pub enum LayoutFault {
    Engine(vtabula_abi::Error),
    /// The engine and clang disagree on this class.
    Unexplained(String),
    /// It is, or derives from, this template instance, whose members libclang cannot list.
    UnlistedInstance(String),
}

impl fmt::Display for LayoutFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine(error) => error.fmt(f),
            Self::Unexplained(class) => write!(
                f,
                "clang lays out `{class}` by an attribute, pragma or flag that libclang does not show"
            ),
            Self::UnlistedInstance(class) => write!(
                f,
                "reading the members of the template instance `{class}` needs libclang {LISTS_INSTANCES} or newer"
            ),
        }
    }
}
