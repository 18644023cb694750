//! The input: what C++ source says about classes, as far as it bears on layout.

use std::ops::{Index, IndexMut};

/// A class, by its position in the slice given to [`lay_out`](crate::lay_out).
///
/// It indexes slices and vectors of [`Class`] and of [`Layout`](crate::Layout).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub usize);

impl<T> Index<ClassId> for [T] {
    type Output = T;

    fn index(&self, id: ClassId) -> &T {
        &self[id.0]
    }
}

impl<T> Index<ClassId> for Vec<T> {
    type Output = T;

    fn index(&self, id: ClassId) -> &T {
        &self[id.0]
    }
}

impl<T> IndexMut<ClassId> for Vec<T> {
    fn index_mut(&mut self, id: ClassId) -> &mut T {
        &mut self[id.0]
    }
}

/// The definition of a `class`, `struct` or `union`.
///
/// Start from [`Class::new`] and set what differs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    /// The qualified name. It appears in errors and has no bearing on layout.
    pub name: String,
    /// Declared with `union`.
    pub is_union: bool,
    /// Declared `final`.
    pub is_final: bool,
    /// The direct bases, in order of declaration.
    pub bases: Vec<Base>,
    /// The non-static data members, in order of declaration.
    pub fields: Vec<Field>,
    /// The member functions, in order of declaration, a virtual destructor among them.
    ///
    /// Constructors are left out. Other non-virtual functions may be, unless they share a name with
    /// a virtual one: MSVC orders slots by where each name first appears. A using-declaration
    /// counts there too; enter it as a non-virtual method with an empty signature.
    pub methods: Vec<Method>,
    /// The constructors, assignment operators and destructor.
    pub special: SpecialMembers,
    /// `alignas` on the class, in bytes.
    pub align: Option<u64>,
    /// `align` is spelt `__attribute__((aligned))`. Only Apple's arm64 tells that from `alignas`.
    pub is_gnu_aligned: bool,
    /// The `#pragma pack` in force at the definition, in bytes.
    pub pack: Option<u64>,
    /// `__attribute__((packed))` on the class.
    pub is_packed: bool,
    /// `__declspec(empty_bases)`. Only MSVC heeds it.
    pub empty_bases: bool,
}

impl Class {
    /// `struct name {};`
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// An access specifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    /// `public`
    #[default]
    Public,
    /// `protected`
    Protected,
    /// `private`
    Private,
}

/// A direct base class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Base {
    /// The class derived from.
    pub class: ClassId,
    /// Declared `virtual`.
    pub is_virtual: bool,
    /// How it is inherited.
    pub access: Access,
}

impl Base {
    /// `public class`
    pub fn new(class: ClassId) -> Self {
        Self { class, is_virtual: false, access: Access::Public }
    }

    /// `public virtual class`
    pub fn new_virtual(class: ClassId) -> Self {
        Self { is_virtual: true, ..Self::new(class) }
    }
}

/// A non-static data member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Empty for an unnamed bit-field, and for an anonymous struct or union.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// The width of a bit-field.
    pub bit_width: Option<u64>,
    /// A field that is not public keeps its class from being a POD.
    pub access: Access,
    /// `alignas` on the field, in bytes.
    pub align: Option<u64>,
    /// `__attribute__((packed))` on the field.
    pub is_packed: bool,
    /// `[[no_unique_address]]`. MSVC ignores it.
    pub no_unique_address: bool,
}

impl Field {
    /// A public field with no attributes.
    pub fn new(name: impl Into<String>, ty: impl Into<Type>) -> Self {
        Self {
            name: name.into(),
            ty: ty.into(),
            bit_width: None,
            access: Access::Public,
            align: None,
            is_packed: false,
            no_unique_address: false,
        }
    }

    /// `ty name : width;`
    pub fn bits(name: impl Into<String>, ty: impl Into<Type>, width: u64) -> Self {
        Self { bit_width: Some(width), ..Self::new(name, ty) }
    }
}

/// The type of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A scalar. An enum is its underlying type.
    Primitive(Primitive),
    /// Another class, by value.
    Class(ClassId),
    /// An array of that many elements; none for a flexible array member.
    Array(Box<Type>, u64),
    /// A type known only by its size and alignment: plain data that is no class if it is a POD, and otherwise
    /// a class with no empty base or member. For any other class, give a [`Class`].
    Opaque {
        /// `sizeof`.
        size: u64,
        /// The alignment as a member of a class.
        align: u64,
        /// Whether it is a POD. If not, neither is the class that holds it.
        is_pod: bool,
    },
}

impl Type {
    /// The innermost element of an array and how many there are in all. Any other type, once.
    pub fn elements(&self) -> (&Type, u64) {
        let (mut ty, mut count) = (self, 1u64);
        while let Self::Array(element, length) = ty {
            (ty, count) = (element, count.saturating_mul(*length));
        }
        (ty, count)
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        Self::Primitive(primitive)
    }
}

impl From<ClassId> for Type {
    fn from(class: ClassId) -> Self {
        Self::Class(class)
    }
}

/// A type whose size the [`Target`](crate::Target) decides. Signedness has no bearing on layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Primitive {
    /// `bool`
    Bool,
    /// `char`, and every other 8-bit integer.
    Char,
    /// `short`, and every other 16-bit integer.
    Short,
    /// `int`, and every other 32-bit integer.
    Int,
    /// `long`
    Long,
    /// `long long`, and every other 64-bit integer.
    LongLong,
    /// `__int128`
    Int128,
    /// `wchar_t`
    WChar,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `long double`
    LongDouble,
    /// A pointer to data or to a function, or an integer of that size.
    Pointer,
    /// A reference: a pointer that keeps its class from being a POD.
    Reference,
}

/// A member function.
///
/// It overrides each virtual function of a base that has the same name and signature, whether or not
/// it is marked virtual itself. A name that starts with `~` makes it the destructor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Method {
    /// The unqualified name, such as `speak`, `operator()` or `~Dog`.
    pub name: String,
    /// Parameter types and qualifiers, such as `(int, char *) const`. Signatures are compared as
    /// text, so spell each type one way.
    pub signature: String,
    /// The class that the result points or refers to. An override counts as covariant only if both
    /// it and the function it overrides give one.
    pub returns: Option<ClassId>,
    /// Declared `virtual`.
    pub is_virtual: bool,
    /// Declared `= 0`.
    pub is_pure: bool,
    /// Declared `= delete`.
    pub is_deleted: bool,
    /// Declared `final`.
    pub is_final: bool,
}

impl Method {
    /// A function that is virtual only if it overrides one.
    pub fn new(name: impl Into<String>, signature: impl Into<String>) -> Self {
        Self { name: name.into(), signature: signature.into(), ..Self::default() }
    }

    /// A virtual function.
    pub fn new_virtual(name: impl Into<String>, signature: impl Into<String>) -> Self {
        Self { is_virtual: true, ..Self::new(name, signature) }
    }

    /// A virtual destructor. A class that declares none, and whose base has one, gets its own.
    pub fn virtual_destructor() -> Self {
        Self::new_virtual("~", "()")
    }

    /// Whether this is the destructor.
    pub fn is_destructor(&self) -> bool {
        self.name.starts_with('~')
    }
}

/// How a class comes by a special member function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Special {
    /// Not declared.
    #[default]
    Implicit,
    /// Declared `= default` or `= delete` in the class.
    Defaulted,
    /// Declared, with a body here or elsewhere.
    Provided,
}

/// How a class declares its special member functions.
///
/// On Itanium they decide whether it is a POD, whose tail padding a derived class leaves alone. On
/// MSVC a declared constructor or destructor can call for a vtordisp. Where a field covers two
/// members, give the greater [`Special`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpecialMembers {
    /// The constructor that takes no arguments.
    pub default_constructor: Special,
    /// The copy and move constructors.
    pub copy_constructor: Special,
    /// All other constructors.
    pub other_constructors: Special,
    /// The copy and move assignment operators.
    pub assignment: Special,
    /// The destructor. If this is `Implicit`, one among [`Class::methods`] counts as `Provided`.
    pub destructor: Special,
    /// Whether any field has a default member initializer.
    pub has_member_initializers: bool,
}

/// A member function of a certain class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Function {
    /// The class that declares it.
    pub class: ClassId,
    /// Which of its members.
    pub member: Member,
}

/// One of a class's member functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Member {
    /// An index into [`Class::methods`]; never the destructor's.
    Method(usize),
    /// The destructor, declared or implicit.
    Destructor,
}

impl Function {
    /// Its declaration, which an implicit destructor lacks.
    pub fn declaration(self, classes: &[Class]) -> Option<&Method> {
        let methods = &classes[self.class].methods;
        match self.member {
            Member::Method(index) => Some(&methods[index]),
            Member::Destructor => methods.iter().find(|method| method.is_destructor()),
        }
    }

    /// Its name as C++ writes it: `zoo::Dog::speak(int) const` or `zoo::Dog::~Dog()`.
    pub fn name(self, classes: &[Class]) -> String {
        let class = &classes[self.class];
        match self.member {
            Member::Method(index) => {
                let method = &class.methods[index];
                format!("{}::{}{}", class.name, method.name, method.signature)
            }
            Member::Destructor => format!("{}::~{}()", class.name, unqualified(&class.name)),
        }
    }
}

/// A class's name without scopes and template arguments.
fn unqualified(name: &str) -> &str {
    let (mut depth, mut start, mut end) = (0usize, 0, name.len());
    for (at, character) in name.char_indices() {
        match character {
            '<' if depth == 0 => (depth, end) = (1, at),
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            ':' if depth == 0 => (start, end) = (at + 1, name.len()),
            _ => {}
        }
    }
    &name[start..end]
}
