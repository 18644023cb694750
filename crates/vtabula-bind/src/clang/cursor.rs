//! A node of the syntax tree: mostly a declaration.

use std::ffi::c_int;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::ffi::{CXCursor, Handle};
use super::{Policy, Type, Unit, collect, place, push, text};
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

/// Who may use a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Public,
    Protected,
    Private,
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
        (!(70..=73).contains(&raw.kind)).then(|| Self::new(raw))
    }

    pub fn kind(self) -> Kind {
        match self.raw.kind {
            2 | 4 => Kind::Class,
            3 => Kind::Union,
            5 => Kind::Enum,
            6 => Kind::Field,
            7 => Kind::Enumerator,
            8 => Kind::Function,
            9 => Kind::Variable,
            20 | 36 => Kind::Typedef,
            21 | 26 => Kind::Method,
            22 => Kind::Namespace,
            23 => Kind::Linkage,
            24 => Kind::Constructor,
            25 => Kind::Destructor,
            30 => Kind::FunctionTemplate,
            35 => Kind::Using,
            400 => Kind::OtherAttribute,
            404 => Kind::Final,
            408 => Kind::Packed,
            441 => Kind::Aligned,
            _ => Kind::Other,
        }
    }

    predicates! {
        is_definition = isCursorDefinition,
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
        let forms = [self.ty(), self.ty().canonical()];
        forms.iter().any(|ty| matches!(call!(getExceptionSpecificationType(ty.raw)), 1 | 4 | 9))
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
        let own = self.children();
        let template = self.template().and_then(Self::definition);
        let is_specialized = own.iter().any(|child| matches!(child.raw.kind, 1..=39 | 44));
        match template {
            Some(template) if !is_specialized && self.is_instance() => template.children(),
            _ => own,
        }
    }

    /// Whether a class with no members to show has some all the same.
    fn is_instance(self) -> bool {
        !(self.ty().fields().is_empty() && self.ty().methods().is_empty())
            || self.template().and_then(Self::definition).and_then(Self::place) == self.place()
    }

    pub fn is_constructor_template(self) -> bool {
        self.kind() == Kind::FunctionTemplate && call!(getTemplateCursorKind(self.raw)) == 24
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
        self.raw.kind == 26
    }

    /// Whether a parameter has a default argument. In a template instance, only its pattern shows.
    pub fn has_default(self) -> bool {
        let pattern = self.parent().and_then(|function| {
            let position = function.parameters().iter().position(|&one| one == self)?;
            function.template()?.parameters().get(position).copied()
        });
        pattern.unwrap_or(self).has_initializer()
    }

    /// The field, if the whole body of a method is `return field;` and the types are the same.
    pub fn returned_field(self) -> Option<Self> {
        const COMPOUND: c_int = 202;
        const RETURN: c_int = 214;
        const IMPLICIT_CAST: c_int = 100;
        const MEMBER: c_int = 102;
        const THIS: c_int = 132;
        let only = |node: Self, kind| match node.children()[..] {
            [child] if child.raw.kind == kind => Some(child),
            _ => None,
        };
        let body = self.children().pop().filter(|last| last.raw.kind == COMPOUND)?;
        let member = only(only(only(body, RETURN)?, IMPLICIT_CAST)?, MEMBER)?;
        let field = Self::valid(call!(getCursorReferenced(member.raw)))?;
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
            2 => Access::Protected,
            3 => Access::Private,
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

    /// Where `base`, one of this class's base specifiers, starts, in bytes.
    pub fn offset_of_base(self, base: Self) -> Option<u64> {
        u64::try_from(call!(getOffsetOfBase(self.raw, base.raw))).ok().map(|bits| bits / 8)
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
        text(call!(getTypePrettyPrinted(ty.raw, policy.0)))
    }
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
