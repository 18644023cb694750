//! A C++ type.

use std::marker::PhantomData;

use vtabula_abi::rules::calls::Convention;

use super::constants::{convention, qualifier, ty as kind};
use super::ffi::CXType;
use super::{Cursor, Kind, Unit, collect, lists_instances, push, text};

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
    Char {
        signed: bool,
    },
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

/// A method's `&` or `&&`.
#[derive(Clone, Copy, PartialEq)]
pub enum RefQualifier {
    LValue,
    RValue,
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
            kind::VOID => Shape::Void,
            kind::BOOL => Shape::Bool,
            kind::CHAR_UNSIGNED => Shape::Char { signed: false },
            kind::CHAR_SIGNED => Shape::Char { signed: true },
            kind::UNSIGNED_CHAR..=kind::UNSIGNED_INT128 => Shape::Integer { signed: false },
            kind::SIGNED_CHAR | kind::SHORT..=kind::INT128 => Shape::Integer { signed: true },
            // Two unsigned bytes on Windows, elsewhere four that hold 21 bits.
            kind::WCHAR => Shape::Integer { signed: self.size() == Some(4) },
            kind::FLOAT => Shape::Float,
            kind::DOUBLE => Shape::Double,
            kind::POINTER => Shape::Pointer(pointee()),
            kind::LVALUE_REFERENCE => Shape::Reference(pointee()),
            kind::RVALUE_REFERENCE => Shape::RvalueReference(pointee()),
            kind::RECORD => Shape::Record,
            kind::ENUM => Shape::Enum,
            kind::FUNCTION => Shape::Function,
            kind::CONSTANT_ARRAY | kind::INCOMPLETE_ARRAY => Shape::Array(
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

    /// The type with all typedefs resolved.
    pub fn canonical(self) -> Self {
        Self::new(call!(getCanonicalType(self.raw)))
    }

    /// The canonical type without `const` and `volatile`: one value for each class.
    pub fn bare(self) -> Self {
        let canonical = self.canonical();
        if canonical.raw.kind == kind::INVALID {
            return canonical;
        }
        Self::new(call!(getUnqualifiedType(canonical.raw)))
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

    /// The definition of a class or enum, or its declaration if it has none.
    pub fn definition(self) -> Option<Cursor<'u>> {
        let declaration = self.bare().declaration()?;
        declaration.definition().or(Some(declaration))
    }

    /// A class's direct base specifiers. An [unlisted instance](Cursor::is_unlisted_instance) has none.
    pub fn bases(self) -> Vec<Cursor<'u>> {
        if lists_instances() {
            return collect(|found| call_if_present!(visitCXXBaseClasses(self.raw, push, found)));
        }
        let mut children = self.definition().map(Cursor::children).unwrap_or_default();
        children.retain(|child| child.kind() == Kind::Base);
        children
    }

    pub fn fields(self) -> Vec<Cursor<'u>> {
        collect(|found| call!(Type_visitFields(self.raw, push, found)))
    }

    /// A class's member functions but for templates, with the implicit ones declared so far.
    ///
    /// An older libclang shows no implicit ones, and for an instance only those of its template.
    pub fn methods(self) -> Vec<Cursor<'u>> {
        if lists_instances() {
            return collect(|found| call_if_present!(visitCXXMethods(self.raw, push, found)));
        }
        let mut members = self.definition().map(Cursor::members).unwrap_or_default();
        members.retain(|one| {
            matches!(one.kind(), Kind::Method | Kind::Constructor | Kind::Destructor)
        });
        members
    }

    /// The template arguments that are types.
    pub fn template_arguments(self) -> Vec<Self> {
        let count = call!(Type_getNumTemplateArguments(self.raw)).try_into().unwrap_or(0);
        let all = (0..count).map(|index| call!(Type_getTemplateArgumentAsType(self.raw, index)));
        all.filter(|raw| raw.kind != kind::INVALID).map(Self::new).collect()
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

    /// A function's calling convention, which is never `Default`.
    pub fn convention(self) -> Convention {
        match call!(getFunctionTypeCallingConv(self.raw)) {
            // libclang tells this only in print.
            _ if self.canonical().spelling().contains("__attribute__((regparm") => {
                Convention::Other
            }
            convention::C => Convention::Cdecl,
            convention::STDCALL => Convention::Stdcall,
            convention::FASTCALL => Convention::Fastcall,
            convention::THISCALL => Convention::Thiscall,
            _ => Convention::Other,
        }
    }

    pub fn ref_qualifier(self) -> Option<RefQualifier> {
        match call!(Type_getCXXRefQualifier(self.raw)) {
            qualifier::LVALUE => Some(RefQualifier::LValue),
            qualifier::RVALUE => Some(RefQualifier::RValue),
            _ => None,
        }
    }
}
