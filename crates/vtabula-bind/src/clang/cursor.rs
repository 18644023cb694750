//! A node of the syntax tree: mostly a declaration.

use std::ffi::c_int;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use vtabula_abi::Access;

use super::constants::{access, cursor as kind, evaluated, exceptions};
use super::ffi::{CXCursor, Handle};
use super::{Policy, Type, Unit, collect, lists_instances, place, push, text};
use crate::Place;

/// A node of the unit `'u`.
#[derive(Clone, Copy)]
pub struct Cursor<'u> {
    pub(super) raw: CXCursor,
    unit: PhantomData<&'u Unit>,
}

/// The kinds of node that the reader tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Class,
    Union,
    Enum,
    Enumerator,
    Field,
    /// In a class, a static data member.
    Variable,
    Using,
    Function,
    FunctionTemplate,
    /// A class template, a partial specialization of one, or an alias template.
    TypeTemplate,
    /// A declaration that libclang has no name for, such as a variable template.
    OtherDeclaration,
    Base,
    Friend,
    Typedef,
    Method,
    Constructor,
    Destructor,
    Namespace,
    /// `extern "C" { }`
    Linkage,
    Final,
    Packed,
    Aligned,
    /// An attribute that libclang has no name for.
    OtherAttribute,
    Other,
}

/// The value of a constant expression.
#[derive(Clone, Debug)]
pub enum Evaluated {
    /// Of a wider integer, the lower 64 bits.
    Integer(i128),
    Float(f64),
    StringLiteral,
}

macro_rules! predicates {
    ($($name:ident = $function:ident,)*) => {$(
        pub fn $name(self) -> bool {
            call!($function(self.raw)) != 0
        }
    )*};
}

impl<'u> Cursor<'u> {
    pub(super) fn new(raw: CXCursor) -> Self {
        Self { raw, unit: PhantomData }
    }

    /// `None` for the values that stand for "no such node".
    pub(super) fn valid(raw: CXCursor) -> Option<Self> {
        (!kind::INVALID.contains(&raw.kind)).then(|| Self::new(raw))
    }

    pub fn kind(self) -> Kind {
        match self.raw.kind {
            kind::STRUCT | kind::CLASS => Kind::Class,
            kind::UNION => Kind::Union,
            kind::ENUM => Kind::Enum,
            kind::FIELD => Kind::Field,
            kind::ENUMERATOR => Kind::Enumerator,
            kind::FUNCTION => Kind::Function,
            kind::VARIABLE => Kind::Variable,
            kind::TYPEDEF | kind::TYPE_ALIAS => Kind::Typedef,
            kind::METHOD | kind::CONVERSION => Kind::Method,
            kind::NAMESPACE => Kind::Namespace,
            kind::LINKAGE => Kind::Linkage,
            kind::CONSTRUCTOR => Kind::Constructor,
            kind::DESTRUCTOR => Kind::Destructor,
            kind::FUNCTION_TEMPLATE => Kind::FunctionTemplate,
            kind::CLASS_TEMPLATE | kind::PARTIAL_SPECIALIZATION | kind::ALIAS_TEMPLATE => {
                Kind::TypeTemplate
            }
            kind::UNEXPOSED_DECLARATION => Kind::OtherDeclaration,
            kind::BASE_SPECIFIER => Kind::Base,
            kind::FRIEND => Kind::Friend,
            kind::USING => Kind::Using,
            kind::UNEXPOSED_ATTRIBUTE => Kind::OtherAttribute,
            kind::FINAL => Kind::Final,
            kind::PACKED => Kind::Packed,
            kind::ALIGNED => Kind::Aligned,
            _ => Kind::Other,
        }
    }

    predicates! {
        is_definition = isCursorDefinition,
        is_invalid = isInvalidDeclaration,
        is_anonymous = Cursor_isAnonymous,
        is_inline_namespace = Cursor_isInlineNamespace,
        is_virtual_base = isVirtualBase,
        is_const = CXXMethod_isConst,
        is_static = CXXMethod_isStatic,
        is_virtual = CXXMethod_isVirtual,
        is_pure = CXXMethod_isPureVirtual,
        is_defaulted = CXXMethod_isDefaulted,
        is_copy_assignment = CXXMethod_isCopyAssignmentOperator,
        is_move_assignment = CXXMethod_isMoveAssignmentOperator,
        is_copy_constructor = CXXConstructor_isCopyConstructor,
        is_move_constructor = CXXConstructor_isMoveConstructor,
        is_mutable = CXXField_isMutable,
        is_abstract = CXXRecord_isAbstract,
    }

    pub fn is_deleted(self) -> bool {
        const NOT_AVAILABLE: c_int = 2;
        call!(CXXMethod_isDeleted(self.raw)) != 0
            || call!(getCursorAvailability(self.raw)) == NOT_AVAILABLE
    }

    /// Whether the function is declared `noexcept`, `noexcept(true)` or `throw()`.
    pub fn is_noexcept(self) -> bool {
        use exceptions::{DYNAMIC_NONE, NO_THROW, NOEXCEPT};
        let forms = [self.ty(), self.ty().canonical()];
        forms.iter().any(|ty| {
            matches!(
                call!(getExceptionSpecificationType(ty.raw)),
                DYNAMIC_NONE | NOEXCEPT | NO_THROW
            )
        })
    }

    pub fn name(self) -> String {
        text(call!(getCursorSpelling(self.raw)))
    }

    pub fn place(self) -> Option<Place> {
        place(call!(getCursorLocation(self.raw)))
    }

    /// The comment in front of the declaration, with its markers.
    pub fn comment(self) -> String {
        text(call!(Cursor_getRawCommentText(self.raw)))
    }

    pub fn ty(self) -> Type<'u> {
        Type::new(call!(getCursorType(self.raw)))
    }

    /// What a typedef stands for.
    pub fn aliased(self) -> Type<'u> {
        Type::new(call!(getTypedefDeclUnderlyingType(self.raw)))
    }

    /// The integer type that holds an enum.
    pub fn enum_integer(self) -> Type<'u> {
        Type::new(call!(getEnumDeclIntegerType(self.raw)))
    }

    pub fn enumerator_value(self, signed: bool) -> i128 {
        if signed {
            call!(getEnumConstantDeclValue(self.raw)).into()
        } else {
            call!(getEnumConstantDeclUnsignedValue(self.raw)).into()
        }
    }

    /// The value of a variable's initializer, if clang can compute it.
    pub fn evaluate(self) -> Option<Evaluated> {
        let result = Some(call!(Cursor_Evaluate(self.raw))).filter(|result| !result.is_null())?;
        let value = match call!(EvalResult_getKind(result)) {
            evaluated::INTEGER if call!(EvalResult_isUnsignedInt(result)) != 0 => {
                Some(Evaluated::Integer(call!(EvalResult_getAsUnsigned(result)).into()))
            }
            evaluated::INTEGER => {
                Some(Evaluated::Integer(call!(EvalResult_getAsLongLong(result)).into()))
            }
            evaluated::FLOAT => Some(Evaluated::Float(call!(EvalResult_getAsDouble(result)))),
            evaluated::STRING => Some(Evaluated::StringLiteral),
            _ => None,
        };
        call!(EvalResult_dispose(result));
        value
    }

    /// The declaration that an expression uses.
    pub fn referenced(self) -> Option<Self> {
        Self::valid(call!(getCursorReferenced(self.raw)))
    }

    /// The enclosing class or namespace.
    pub fn parent(self) -> Option<Self> {
        Self::valid(call!(getCursorSemanticParent(self.raw)))
    }

    /// The first declaration of the same thing.
    pub fn canonical(self) -> Self {
        Self::new(call!(getCanonicalCursor(self.raw)))
    }

    pub fn definition(self) -> Option<Self> {
        Self::valid(call!(getCursorDefinition(self.raw)))
    }

    /// The template, or member of a template, that this was instantiated from.
    pub fn template(self) -> Option<Self> {
        Self::valid(call!(getSpecializedCursorTemplate(self.raw)))
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn visit(child: CXCursor, _parent: CXCursor, found: Handle) -> c_int {
            push(child, found)
        }
        collect(|found| call!(visitChildren(self.raw, visit, found)))
    }

    /// A class's members and attributes as written: for an instance, those of its template.
    pub fn members(self) -> Vec<Self> {
        self.pattern().unwrap_or(self).children()
    }

    /// The template whose source stands for this class's, if the class shows no members of its own.
    pub fn pattern(self) -> Option<Self> {
        let template = self.template()?.definition()?;
        let is_member = |child: &Self| {
            kind::DECLARATIONS.contains(&child.raw.kind) || child.kind() == Kind::Base
        };
        if self.children().iter().any(is_member) {
            return None;
        }
        // What is left is an instance, or a specialization that is empty.
        let is_empty = || self.ty().fields().is_empty() && self.ty().methods().is_empty();
        let is_instance = !lists_instances() || template.place() == self.place() || !is_empty();
        is_instance.then_some(template)
    }

    /// Whether this is a template instance whose bases and methods this libclang cannot list.
    pub fn is_unlisted_instance(self) -> bool {
        !lists_instances() && self.pattern().is_some()
    }

    pub fn is_constructor_template(self) -> bool {
        self.kind() == Kind::FunctionTemplate
            && call!(getTemplateCursorKind(self.raw)) == kind::CONSTRUCTOR
    }

    /// Whether a method is declared `volatile`, which libclang tells only in print.
    pub fn is_volatile(self) -> bool {
        let spelt = self.spell(self.ty().canonical());
        [") volatile", ") const volatile"].iter().any(|qualifier| spelt.contains(qualifier))
    }

    /// A class's source up to its body.
    pub fn head(self) -> String {
        let policy = Policy::of(self.raw).with(Policy::TERSE_OUTPUT, true);
        text(call!(getCursorPrettyPrinted(self.raw, policy.0)))
    }

    /// Whether a method is a conversion operator.
    pub fn is_conversion(self) -> bool {
        self.raw.kind == kind::CONVERSION
    }

    /// Whether a parameter has a default argument. In a template instance, only its pattern shows.
    pub fn has_default(self) -> bool {
        let pattern = self.parent().and_then(|function| {
            let position = function.parameters().iter().position(|&one| one == self)?;
            // A function template shows its parameters only as children. A pack shifts them.
            let mut written = function.template()?.children();
            written.retain(|child| child.raw.kind == kind::PARAMETER);
            let listed = function.template()?.parameters();
            let is_aligned = written.len() == function.parameters().len();
            listed.get(position).or(written.get(position).filter(|_| is_aligned)).copied()
        });
        pattern.unwrap_or(self).has_initializer()
    }

    /// The field, if the whole body of a method is `return field;` and the types are the same.
    pub fn returned_field(self) -> Option<Self> {
        use kind::{COMPOUND_STATEMENT, MEMBER_EXPRESSION, RETURN, THIS, UNEXPOSED_EXPRESSION};
        let only = |node: Self, kind| match node.children()[..] {
            [child] if child.raw.kind == kind => Some(child),
            _ => None,
        };
        let body = self.children().pop().filter(|last| last.raw.kind == COMPOUND_STATEMENT)?;
        let member = only(only(only(body, RETURN)?, UNEXPOSED_EXPRESSION)?, MEMBER_EXPRESSION)?;
        let field = member.referenced()?;
        let is_own = member.children().iter().all(|object| object.raw.kind == THIS)
            && field.kind() == Kind::Field
            && field.parent().is_some_and(|class| class.kind() == Kind::Class)
            && field.parent() == self.parent();
        let is_same_type = field.ty().bare() == self.ty().result().bare()
            && field.ty().typedef_names() == self.ty().result().typedef_names();
        (is_own && is_same_type && self.parameters().is_empty()).then_some(field)
    }

    pub fn has(self, attribute: Kind) -> bool {
        self.children().iter().any(|child| child.kind() == attribute)
    }

    pub fn access(self) -> Access {
        match call!(getCXXAccessSpecifier(self.raw)) {
            access::PROTECTED => Access::Protected,
            access::PRIVATE => Access::Private,
            _ => Access::Public,
        }
    }

    pub fn parameters(self) -> Vec<Self> {
        let count = call!(Cursor_getNumArguments(self.raw)).try_into().unwrap_or(0);
        (0..count).map(|index| Self::new(call!(Cursor_getArgument(self.raw, index)))).collect()
    }

    /// The nearest methods of the bases that this one overrides.
    pub fn overridden(self) -> Vec<Self> {
        let (mut start, mut count) = (std::ptr::null_mut(), 0);
        call!(getOverriddenCursors(self.raw, &mut start, &mut count));
        // SAFETY: libclang has set `start` to `count` cursors.
        let all = (0..count as usize).map(|index| Self::new(unsafe { *start.add(index) }));
        let all = all.collect();
        call!(disposeOverriddenCursors(start));
        all
    }

    /// The symbol of a function.
    pub fn symbol(self) -> String {
        text(call!(Cursor_getMangling(self.raw)))
    }

    pub fn bit_width(self) -> Option<u64> {
        call!(getFieldDeclBitWidth(self.raw)).try_into().ok()
    }

    /// Where a field starts in its class, in bits.
    pub fn bit_offset(self) -> Option<u64> {
        call!(Cursor_getOffsetOfField(self.raw)).try_into().ok()
    }

    /// Where `base`, one of this class's base specifiers, starts, in bytes. Only a newer libclang tells.
    pub fn offset_of_base(self, base: Self) -> Option<u64> {
        let bits = call_if_present!(getOffsetOfBase(self.raw, base.raw))?;
        u64::try_from(bits).ok().map(|bits| bits / 8)
    }

    /// The declaration as C++, with its attributes.
    pub fn source(self, with_initializer: bool) -> String {
        let policy = Policy::of(self.raw).with(Policy::SUPPRESS_INITIALIZERS, !with_initializer);
        text(call!(getCursorPrettyPrinted(self.raw, policy.0)))
    }

    /// Whether a field has a default value.
    pub fn has_initializer(self) -> bool {
        self.source(true) != self.source(false)
    }

    /// `ty` as C++, in the language of this node's unit.
    pub fn spell(self, ty: Type<'u>) -> String {
        let policy = Policy::of(self.raw);
        let printed = call_if_present!(getTypePrettyPrinted(ty.raw, policy.0));
        printed.map_or_else(|| without_places(&ty.spelling()), text)
    }
}

/// Turns each `(unnamed struct at file.h:1:2)` into `(unnamed struct)`, as a printing policy would.
fn without_places(spelling: &str) -> String {
    let mut parts = spelling.split(" at ");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |so_far, part| {
        let is_end = |&(at, _): &(usize, &str)| part[..at].ends_with(|c: char| c.is_ascii_digit());
        match part.match_indices(')').find(is_end) {
            Some((end, _)) => so_far + &part[end..],
            None => so_far,
        }
    })
}

impl PartialEq for Cursor<'_> {
    fn eq(&self, other: &Self) -> bool {
        call!(equalCursors(self.raw, other.raw)) != 0
    }
}

impl Eq for Cursor<'_> {}

impl Hash for Cursor<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        call!(hashCursor(self.raw)).hash(state);
    }
}
