//! Virtual functions that override one another. The macro matches them by their Rust name, so each
//! family has one name, one set of facts and one spelling of its parameters.

use std::collections::HashMap;

use super::classify::ancestors;
use super::hierarchy::{Hierarchy, class_behind};
use super::lookup::Named;
use super::names::{Scope, first_free};
use super::overloads::Overloads;
use crate::Annotation;
use crate::clang::{Cursor, Kind};
use crate::read::signature;

/// The macro gives a function `f` that returns a class a companion with this ending.
pub const IN_PLACE: &str = "_in_place";
/// Methods that the macro or the generator defines, or that would hide a common trait's.
const RESERVED: &str = "drop copy moved subclass try_subclass";

/// A set of virtual functions that some class overrides with one.
pub struct Family<'u> {
    pub name: String,
    pub facts: Annotation,
    /// Those of bases come first.
    pub members: Vec<Cursor<'u>>,
}

/// Every virtual function of a hierarchy but the destructors.
pub struct Families<'u> {
    families: Vec<Family<'u>>,
    positions: HashMap<Cursor<'u>, usize>,
    /// For each class of the hierarchy, the names that its virtual functions take.
    pub scopes: Vec<Scope>,
}

/// A scope for the methods of a class with no virtual functions.
pub fn empty_scope() -> Scope {
    Scope::with(RESERVED)
}

impl<'u> Families<'u> {
    pub fn of(hierarchy: &Hierarchy<'u>, named: &Named<'u>) -> Self {
        // Each virtual function, and for each class the positions of those it declares or inherits.
        let mut virtuals: Vec<(Cursor<'u>, String)> = Vec::new();
        let (mut declared, mut overloads) = (Vec::new(), Vec::new());
        for class in &hierarchy.classes {
            let start = virtuals.len();
            let methods = class.ty.methods();
            overloads.push(Overloads::of(&methods));
            let methods = methods.into_iter();
            let methods = methods.filter(|one| one.is_virtual() && one.kind() != Kind::Destructor);
            virtuals.extend(methods.map(|method| (method, key(method))));
            declared.push(start..virtuals.len());
        }
        let visible: Vec<Vec<usize>> = (hierarchy.classes.iter())
            .map(|class| ancestors(class.ty).into_iter().filter_map(|ty| hierarchy.position(ty)))
            .map(|lineage| lineage.flat_map(|class| declared[class].clone()).collect())
            .collect();

        let mut leaders: Vec<usize> = (0..virtuals.len()).collect();
        for in_class in &visible {
            let mut first_with_key = HashMap::new();
            for &method in in_class {
                let first = *first_with_key.entry(&virtuals[method].1).or_insert(method);
                let (one, other) = (leader(&mut leaders, first), leader(&mut leaders, method));
                leaders[one.max(other)] = one.min(other);
            }
        }
        let mut reach: Vec<Vec<usize>> = vec![Vec::new(); virtuals.len()];
        for (class, in_class) in visible.iter().enumerate() {
            in_class.iter().for_each(|&method| reach[leader(&mut leaders, method)].push(class));
        }
        let mut members: Vec<Vec<Cursor<'u>>> = vec![Vec::new(); virtuals.len()];
        for (index, &(method, _)) in virtuals.iter().enumerate() {
            members[leader(&mut leaders, index)].push(method);
        }

        let scopes = vec![empty_scope(); hierarchy.classes.len()];
        let mut all = Self { families: Vec::new(), positions: HashMap::new(), scopes };
        for (members, classes) in members.into_iter().zip(&reach).filter(|(_, all)| !all.is_empty())
        {
            // The first class that sees a family declares its first member.
            all.add(members, classes, &overloads[classes[0]], named);
        }
        all
    }

    fn add(
        &mut self,
        members: Vec<Cursor<'u>>,
        classes: &[usize],
        overloads: &Overloads<'u>,
        named: &Named<'u>,
    ) {
        let mut facts = Annotation::default();
        members.iter().for_each(|&member| facts.merge(&named.function_facts(member)));
        // What is said of a derived class is no promise for the other overrides of its base.
        let roots = members.iter().filter(|member| member.overridden().is_empty());
        let roots: Vec<_> = roots.map(|&root| named.function_facts(root)).collect();
        facts.has_safe_class = roots.iter().all(|root| root.has_safe_class);
        facts.has_steady_class = roots.iter().all(|root| root.has_steady_class);
        // No override may throw unless every function that it overrides may.
        facts.throws &= !members.iter().any(|one| one.overridden().is_empty() && one.is_noexcept());
        let mut wishes = overloads.wishes(members[0]);
        wishes.splice(..0, facts.rename.clone());
        let is_free =
            |name: &str| classes.iter().all(|&class| self.scopes[class].is_free(name, IN_PLACE));
        let name = first_free(&wishes, is_free);
        classes.iter().for_each(|&class| self.scopes[class].take(&name, IN_PLACE));
        self.positions
            .extend(members.iter().map(|member| (member.canonical(), self.families.len())));
        self.families.push(Family { name, facts, members });
    }

    pub fn get(&self, method: Cursor<'u>) -> Option<&Family<'u>> {
        self.positions.get(&method.canonical()).map(|&position| &self.families[position])
    }
}

/// Equal for two functions if one override can serve both.
fn key(method: Cursor<'_>) -> String {
    let result = method.ty().result().canonical();
    let result = if class_behind(result).is_some() { String::new() } else { method.spell(result) };
    format!("{result} {}{}", method.name(), signature(method))
}

/// Follows a union-find forest to its root.
fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}
