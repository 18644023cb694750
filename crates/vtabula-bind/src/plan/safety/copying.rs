//! The rules for whether safe Rust may copy or move an object.

use std::collections::HashSet;

use super::Safety;
use crate::plan::classify::{ArgumentAbi, Standard, Vocabulary, standard, vocabulary};
use crate::plan::parts::{direct_parts, may_point_into_itself, template_arguments};
use crate::read::facts::{Copier, RecordId, Shape, Type};

impl<'a> Safety<'a> {
    /// Whether copying or moving a class runs only code that is known or vouched to be safe.
    pub fn is_safe_to_build(self, class: RecordId, copier: Copier) -> bool {
        match standard(self.facts, class) {
            Some(Standard::Vector(element)) if copier == Copier::Copy => {
                self.trusts_policies(class) && self.is_part_safe_to_build(class, element, copier)
            }
            Some(Standard::String) if copier == Copier::Copy => self.trusts_policies(class),
            Some(_) => true,
            None if self.builds_only_safe_parts(class, copier) => true,
            // An instance that could not be instantiated shows no members, as a trivial class does.
            None if self.facts[class].extent().is_none() => false,
            None => {
                let promise = self.annotations.of_copier(class, copier);
                let is_trivial = self.classifier.argument_abi(class) == ArgumentAbi::Trivial;
                (is_trivial || promise.safe || promise.has_safe_class)
                    && !self.may_copy_wrongly(class, copier)
            }
        }
    }

    /// The same for what a container of the standard library holds.
    fn is_part_safe_to_build(self, whole: RecordId, part: &'a Type, copier: Copier) -> bool {
        let is_bytes = |class: RecordId| {
            self.classifier.is_plain(class)
                || standard(self.facts, class) == Some(Standard::StringView)
        };
        match part.element().record().filter(|&class| !is_bytes(class)) {
            // A `const` part is copied even in a move.
            Some(class) if part.is_const => self.is_safe_to_build(class, Copier::Copy),
            Some(class) => self.is_safe_to_build(class, copier),
            None => self.annotations.of_type(whole).safe || !self.may_outlive_target(part, copier),
        }
    }

    /// Whether building from these bytes lets safe Rust keep a pointer that was only lent to it.
    /// Functions that take a class trust its pointers, unlike those in a plain struct. A move takes
    /// what Rust owns already.
    fn may_outlive_target(self, ty: &'a Type, copier: Copier) -> bool {
        copier == Copier::Copy && self.points_to(ty, |to| !matches!(to.shape, Shape::Function(_)))
    }

    /// Whether it is a vocabulary type whose copy or move only passes the work on to safe ones.
    fn builds_only_safe_parts(self, class: RecordId, copier: Copier) -> bool {
        let is_safe = |part: &'a Type| self.is_part_safe_to_build(class, part, copier);
        match vocabulary(self.facts, class) {
            Some(Vocabulary::Optional(value)) => is_safe(value),
            Some(Vocabulary::Pair(both)) => both.into_iter().all(is_safe),
            Some(Vocabulary::Map { key, value }) => {
                // A copy of an unordered map may hash each key again.
                let hashes = self.facts[class].declaration.name.own == "unordered_map";
                let copies_safely = || {
                    is_safe(key) && is_safe(value) && (!hashes || self.is_lookup_safe(class, key))
                };
                self.trusts_policies(class) && (copier == Copier::Move || copies_safely())
            }
            Some(Vocabulary::Function(_)) => true,
            None => false,
        }
    }

    /// Whether the compiler writes the copy or move, and may get it wrong. The header does not show
    /// that constructor, so only a promise that names it counts.
    pub(super) fn may_copy_wrongly(self, class: RecordId, copier: Copier) -> bool {
        let special = &self.facts[class].special;
        // Without a move constructor, a move is a copy.
        let (used, declared) = match copier {
            Copier::Move if !special.move_constructors.is_empty() => {
                (copier, &special.move_constructors)
            }
            _ => (Copier::Copy, &special.copy_constructors),
        };
        let is_written = declared.iter().any(|one| one.body.is_provided());
        if is_written || self.is_named_safe(class, copier) || self.is_named_safe(class, used) {
            false
        } else if self.classifier.argument_abi(class) == ArgumentAbi::Trivial {
            may_point_into_itself(self.facts, class)
                || self.may_outlive_target(&self.facts[class].declaration.ty, copier)
        } else {
            self.memberwise_copy_may_share(class)
        }
    }

    fn is_named_safe(self, class: RecordId, copier: Copier) -> bool {
        self.annotations.copiers.get(&(class, copier)).is_some_and(|promise| promise.safe)
    }

    /// Whether a copy of the class, member by member, may share what only one object may have. That
    /// is so if it duplicates a pointer, or any data that a written destructor acts on.
    fn memberwise_copy_may_share(self, class: RecordId) -> bool {
        let facts = self.facts;
        let (mut pending, mut seen) =
            (vec![(&*facts[class].declaration.ty, false)], HashSet::new());
        while let Some((ty, is_released)) = pending.pop() {
            if !seen.insert((ty, is_released)) {
                continue;
            }
            let Some(part) = ty.element().record() else {
                if is_released || ty.element().pointee().is_some() {
                    return true;
                }
                continue;
            };
            let record = &facts[part];
            match standard(facts, part) {
                Some(Standard::String | Standard::SharedPtr(_) | Standard::UniquePtr(_)) => {
                    continue;
                }
                _ if part != class && self.is_named_safe(part, Copier::Copy) => continue,
                Some(Standard::Vector(element)) => {
                    pending.push((element, false));
                    continue;
                }
                _ if record.has_unlisted_bases => return true,
                _ if record.extent().is_none() && !record.declaration.name.is_in_std() => {
                    return true;
                }
                _ => {}
            }
            let mut copiers =
                record.special.copiers().filter(|one| !one.body.is_deleted).peekable();
            if copiers.peek().is_some() && copiers.all(|one| one.body.is_provided()) {
                // A container copies its elements.
                pending.extend(
                    template_arguments(facts, part).into_iter().map(|element| (element, false)),
                );
            } else {
                let is_released = is_released || record.special.has_provided_destructor();
                pending.extend(
                    direct_parts(facts, ty.element()).into_iter().map(|inner| (inner, is_released)),
                );
            }
        }
        false
    }
}
