//! A C++ type.

use std::marker::PhantomData;

use super::ffi::CXType;
use super::{Cursor, Kind, Unit, collect, push, text};

/// A type of the unit `'u`. Two canonical types are equal when they are the same type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'u> {
    pub(super) raw: CXType,
    unit: PhantomData<&'u Unit>,
}

/// What a type is, with typedefs resolved.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape<'u> {
    Void,
    Bool,
    /// Plain `char`, whose sign depends on the target.
    Char,
    Integer {
        signed: bool,
    },
    Float,
    Double,
    Pointer(Type<'u>),
    Reference(Type<'u>),
    RvalueReference(Type<'u>),
    Record,
    Enum,
    Function,
    /// The length is `None` in `T[]`.
    Array(Type<'u>, Option<u64>),
    /// `long double`, vectors, pointers to members and the like.
    Other,
}

impl<'u> Type<'u> {
    pub(super) fn new(raw: CXType) -> Self {
        Self { raw, unit: PhantomData }
    }

    pub fn shape(self) -> Shape<'u> {
        let raw = self.canonical().raw;
        // The part as written, where libclang can give it, keeps names such as `size_t`.
        let written = || {
            let mut layers = [self].into_iter().chain(self.typedefs().map(Cursor::aliased));
            layers.find(|layer| layer.raw.kind == raw.kind).map_or(raw, |layer| layer.raw)
        };
        let pointee = || Self::new(call!(getPointeeType(written())));
        match raw.kind {
            2 => Shape::Void,
            3 => Shape::Bool,
            4 | 13 => Shape::Char,
            5..=12 => Shape::Integer { signed: false },
            14 | 16..=20 => Shape::Integer { signed: true },
            // `wchar_t`: two unsigned bytes on Windows, elsewhere four that hold 21 bits.
            15 => Shape::Integer { signed: self.size() == Some(4) },
            21 => Shape::Float,
            22 => Shape::Double,
            101 => Shape::Pointer(pointee()),
            103 => Shape::Reference(pointee()),
            104 => Shape::RvalueReference(pointee()),
            105 => Shape::Record,
            106 => Shape::Enum,
            111 => Shape::Function,
            112 | 114 => Shape::Array(
                Self::new(call!(getArrayElementType(written()))),
                call!(getArraySize(raw)).try_into().ok(),
            ),
            _ => Shape::Other,
        }
    }

    /// The typedefs through which the type is written, outermost first.
    fn typedefs(self) -> impl Iterator<Item = Cursor<'u>> {
        let typedef = |ty: Self| ty.declaration().filter(|one| one.kind() == Kind::Typedef);
        std::iter::successors(typedef(self), move |outer| typedef(outer.aliased()))
    }

    pub fn typedef_names(self) -> Vec<String> {
        // libclang does not see through `using ::size_t`, by which libc++ declares such names.
        let last = self.typedefs().last().map_or(self, Cursor::aliased).spelling();
        let used = last.rsplit([':', ' ']).next().filter(|name| name.ends_with("_t"));
        let used = used.filter(|&name| name != self.bare().spelling());
        self.typedefs().map(Cursor::name).chain(used.map(str::to_owned)).collect()
    }

    pub fn spelling(self) -> String {
        text(call!(getTypeSpelling(self.raw)))
    }

    /// Whether it is plain `char` on a target where that has a sign.
    pub fn is_signed_char(self) -> bool {
        self.canonical().raw.kind == 13
    }

    /// The type with all typedefs resolved.
    pub fn canonical(self) -> Self {
        Self::new(call!(getCanonicalType(self.raw)))
    }

    /// The canonical type without `const` and `volatile`: one value for each class.
    pub fn bare(self) -> Self {
        let canonical = self.canonical();
        if canonical.raw.kind == 0 {
            return canonical;
        }
        Self::new(call!(getUnqualifiedType(canonical.raw)))
    }

    /// The element type and the number of elements, through any number of array dimensions.
    pub fn elements(self) -> (Self, u64) {
        match self.shape() {
            Shape::Array(inner, length) => {
                let (element, count) = inner.elements();
                (element, count * length.unwrap_or(0))
            }
            _ => (self, 1),
        }
    }

    pub fn is_const(self) -> bool {
        call!(isConstQualifiedType(self.canonical().raw)) != 0
    }

    /// Whether it is trivial and has standard layout.
    pub fn is_pod(self) -> bool {
        call!(isPODType(self.raw)) != 0
    }

    /// `None` for an incomplete type. A reference has the size of what it refers to.
    pub fn size(self) -> Option<u64> {
        call!(Type_getSizeOf(self.raw)).try_into().ok()
    }

    pub fn align(self) -> Option<u64> {
        call!(Type_getAlignOf(self.raw)).try_into().ok()
    }

    /// The class, enum or typedef that the type names.
    pub fn declaration(self) -> Option<Cursor<'u>> {
        Cursor::valid(call!(getTypeDeclaration(self.raw)))
    }

    /// A class's direct base specifiers.
    pub fn bases(self) -> Vec<Cursor<'u>> {
        collect(|found| call!(visitCXXBaseClasses(self.raw, push, found)))
    }

    pub fn fields(self) -> Vec<Cursor<'u>> {
        collect(|found| call!(Type_visitFields(self.raw, push, found)))
    }

    /// A class's member functions but for templates, with the implicit ones declared so far.
    pub fn methods(self) -> Vec<Cursor<'u>> {
        collect(|found| call!(visitCXXMethods(self.raw, push, found)))
    }

    /// The template arguments that are types.
    pub fn template_arguments(self) -> Vec<Self> {
        let count = call!(Type_getNumTemplateArguments(self.raw)).try_into().unwrap_or(0);
        let all = (0..count).map(|index| call!(Type_getTemplateArgumentAsType(self.raw, index)));
        all.filter(|raw| raw.kind != 0).map(Self::new).collect()
    }

    pub fn result(self) -> Self {
        Self::new(call!(getResultType(self.raw)))
    }

    /// A function's canonical parameter types, with arrays and functions decayed to pointers.
    pub fn parameters(self) -> Vec<Self> {
        let raw = self.canonical().raw;
        let count = call!(getNumArgTypes(raw)).try_into().unwrap_or(0);
        (0..count).map(|index| Self::new(call!(getArgType(raw, index)))).collect()
    }

    pub fn is_variadic(self) -> bool {
        call!(isFunctionTypeVariadic(self.raw)) != 0
    }

    /// Whether a function has the target's usual convention for functions or for methods.
    pub fn has_usual_convention(self) -> bool {
        matches!(call!(getFunctionTypeCallingConv(self.raw)), 1 | 4)
    }

    /// A method's `&` or `&&`, or nothing.
    pub fn reference_qualifier(self) -> &'static str {
        match call!(Type_getCXXRefQualifier(self.raw)) {
            1 => "&",
            2 => "&&",
            _ => "",
        }
    }
}
