//! Whether a class is a POD for the purpose of layout, so that its tail padding stays its own.

use super::ClassInfo;
use crate::engine::Context;
use crate::{Access, ClassId, Field, Method, Platform, Primitive, Special, Target, Type};

#[derive(Clone, Copy, Default)]
pub(super) struct PodTraits {
    /// A POD as C++03 defines it.
    pub is_pod: bool,
    is_trivial: bool,
    /// As C++11 defines it.
    is_standard_layout: bool,
    /// It or a base has a non-static data member.
    has_members: bool,
    /// To check an `alignas`, Clang lays a class out before it finds defaulted members trivial.
    is_laid_out_early: bool,
}

impl PodTraits {
    /// Apple's arm64 takes C++11's definition of a POD, and all others C++03's.
    pub fn keeps_tail_padding(self, target: Target) -> bool {
        match target {
            Target::AARCH64_APPLE => {
                self.is_trivial && self.is_standard_layout && !self.is_laid_out_early
            }
            _ => self.is_pod,
        }
    }

    pub fn of(cx: &Context<'_>, infos: &[ClassInfo], id: ClassId) -> Self {
        let class = &cx.classes[id];
        let special = class.special;
        let destructor = match special.destructor {
            Special::Implicit if class.methods.iter().any(Method::is_destructor) => {
                Special::Provided
            }
            stated => stated,
        };
        let copying = special.copy_constructor.max(special.assignment).max(destructor);
        let any = copying.max(special.default_constructor).max(special.other_constructors);
        let most_in_a_pod = match cx.target.platform() {
            Platform::Apple => Special::Implicit,
            _ => Special::Defaulted,
        };
        let constructs_trivially = match special.default_constructor {
            Special::Implicit => {
                special.copy_constructor.max(special.other_constructors) == Special::Implicit
            }
            declared => declared == Special::Defaulted,
        };
        let is_static = !cx.is_dynamic(id);
        let is_plain = is_static && !special.has_member_initializers;

        let members = || class.fields.iter().filter(|field| !is_unnamed_bit_field(field));
        let types = || members().map(|field| Self::of_type(infos, &field.ty));
        let bases = || class.bases.iter().map(|base| infos[base.class].pod);
        let first = members().next();
        let holders =
            bases().filter(|base| base.has_members).count() + usize::from(first.is_some());
        let starts_with_a_base = first.is_some_and(|first| {
            class.bases.iter().any(|base| *first.ty.elements().0 == Type::Class(base.class))
        });
        Self {
            is_pod: is_plain
                && any <= most_in_a_pod
                && class.bases.is_empty()
                && members().all(|field| field.access == Access::Public)
                && types().all(|ty| ty.is_pod),
            is_trivial: is_plain
                && constructs_trivially
                && copying != Special::Provided
                && bases().chain(types()).all(|part| part.is_trivial),
            is_standard_layout: is_static
                && holders <= 1
                && !starts_with_a_base
                && members().all(|field| Some(field.access) == first.map(|first| first.access))
                && bases().chain(types()).all(|part| part.is_standard_layout),
            has_members: holders > 0,
            is_laid_out_early: class.align.is_some()
                && !class.is_gnu_aligned
                && copying.max(special.default_constructor) == Special::Defaulted,
        }
    }

    fn of_type(infos: &[ClassInfo], ty: &Type) -> Self {
        let is_pod = match *ty.elements().0 {
            Type::Class(class) => return infos[class].pod,
            Type::Opaque { is_pod, .. } => is_pod,
            ref scalar => *scalar != Type::Primitive(Primitive::Reference),
        };
        Self { is_pod, is_trivial: is_pod, is_standard_layout: is_pod, ..Self::default() }
    }
}

fn is_unnamed_bit_field(field: &Field) -> bool {
    field.bit_width.is_some() && field.name.is_empty()
}
