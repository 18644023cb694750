//! Virtual methods that disagree with those of their bases.

use syn::Type;
use vtabula_abi::{self as abi, ClassId, Member, Primitive};

use super::Checker;
use crate::cpp::analysis::convention::convention;
use crate::cpp::scope::Scope;
use crate::cpp::syntax::Function;
use crate::cpp::types;

/// As much of a type as the macro can compare between two declarations.
#[derive(Clone, Copy, PartialEq)]
enum TypeKind {
    Void,
    /// Any pointer or reference, as a covariant result may point to another class.
    Pointer,
    Record(ClassId),
    Number(Primitive),
    Unknown,
}

impl TypeKind {
    fn of(scope: Scope<'_>, ty: &Type) -> Self {
        if types::pointee(scope.resolve(ty).1).is_some() {
            Self::Pointer
        } else if let Some(id) = scope.record(types::unmarked(ty)) {
            Self::Record(id)
        } else {
            scope.number(ty).map_or(Self::Unknown, Self::Number)
        }
    }

    fn may_equal(self, other: Self) -> bool {
        self == other || self == Self::Unknown || other == Self::Unknown
    }
}

impl Checker<'_> {
    pub(super) fn override_fault(&self, id: ClassId, function: &Function) -> Option<String> {
        let program = self.program;
        let Member::Method(index) = program.member(id, function) else { return None };
        let method = &program.classes[id].methods[index];
        let mut overrides = false;
        for class in program.class_and_bases(id).into_iter().skip(1) {
            for (index, other) in program.classes[class].methods.iter().enumerate() {
                let base =
                    program.declaration(abi::Function { class, member: Member::Method(index) });
                let Some(base) = base.filter(|_| other.is_virtual) else { continue };
                let place = format!("`{}::{}`", program.record(class).name.ident, base.name.ident);
                let looks_alike = base.name.ident == function.name.ident
                    && other.name == method.name
                    && base.options.signature.is_none()
                    && function.has_receiver()
                    && self.agree((id, function), (class, base));
                if !method.is_virtual && looks_alike {
                    return Some(format!(
                        "in C++ this overrides {place}: mark it `override`, or if it only hides \
                         that, give it another Rust name"
                    ));
                }
                if (&other.name, &other.signature) == (&method.name, &method.signature) {
                    overrides = true;
                    if !self.agree((id, function), (class, base)) {
                        return Some(format!(
                            "this overrides {place}, whose signature or `convention` differs; give an overload \
                             another Rust name, and its C++ name in `name = \"..\"`"
                        ));
                    }
                }
            }
        }
        (function.options.is_override && !overrides)
            .then(|| format!("no base has a virtual method `{}`", function.name.ident))
    }

    /// Whether two declarations can be of one virtual function. An explicit signature settles it.
    fn agree(&self, first: (ClassId, &Function), second: (ClassId, &Function)) -> bool {
        let (one, other) = (first.1, second.1);
        if one.options.is_skipped || other.options.is_skipped {
            return true;
        }
        if convention(one) != convention(other) {
            return false;
        }
        if one.options.signature.is_some() || other.options.signature.is_some() {
            return true;
        }
        let (ours, theirs) = (self.type_kinds(first), self.type_kinds(second));
        ours.len() == theirs.len() && ours.into_iter().zip(theirs).all(|(a, b)| a.may_equal(b))
    }

    /// Those of the parameters, and then that of the result.
    fn type_kinds(&self, (id, function): (ClassId, &Function)) -> Vec<TypeKind> {
        let kind = |ty| TypeKind::of(self.program.scope(id), ty);
        let result = function.result.as_ref().map_or(TypeKind::Void, kind);
        function.parameters.iter().map(|(_, ty)| kind(ty)).chain([result]).collect()
    }
}
