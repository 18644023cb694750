//! Virtual functions that override one another. The macro matches them by their Rust name, so each
//! family has one name, one annotation and one spelling of its parameters.

use std::collections::HashMap;

use vtabula_abi::rules::names::IN_PLACE_SUFFIX;

use super::hierarchy::Hierarchy;
use super::names::{Scope, first_free};
use super::overloads::{Overloads, unary_name};
use crate::Annotation;
use crate::read::facts::{Facts, Function, FunctionId};
use crate::read::request::Annotations;

/// A set of virtual functions that some class overrides with one.
pub struct Family {
    pub name: String,
    pub promise: Annotation,
    /// The member that comes first, in a base.
    pub first: FunctionId,
}

/// Every virtual function of a hierarchy but the destructors.
pub struct Families {
    families: Vec<Family>,
    positions: HashMap<FunctionId, usize>,
    /// For each class of the hierarchy, the names that its virtual functions take.
    pub scopes: Vec<Scope>,
}

impl Families {
    pub fn of(facts: &Facts, annotations: &Annotations, hierarchy: &Hierarchy<'_>) -> Self {
        let methods = hierarchy.classes.iter().map(|class| &facts[class.record].methods);
        let overloads: Vec<_> = methods.map(|methods| Overloads::of(facts, methods)).collect();
        let mut scopes = vec![Scope::of_methods(); hierarchy.classes.len()];
        let (mut families, mut positions) = (Vec::new(), HashMap::new());
        for Group { members, classes } in group(facts, hierarchy) {
            let promise = joint_promise(facts, annotations, &members);
            // The first class that sees a family declares its first member.
            let candidates =
                overloads[classes[0]].candidates(&facts[members[0]], promise.rename.as_deref());
            let first = &facts[members[0]];
            let renamed = |name: String| {
                unary_name(&first.name.own, first.parameters.len() + 1, &name).unwrap_or(name)
            };
            let candidates: Vec<_> = candidates.into_iter().map(renamed).collect();
            let is_free = |name: &str| {
                classes.iter().all(|&class| scopes[class].is_free(name, IN_PLACE_SUFFIX))
            };
            let name = first_free(&candidates, is_free);
            for &class in &classes {
                scopes[class].take(&name, IN_PLACE_SUFFIX);
            }
            positions.extend(members.iter().map(|&member| (member, families.len())));
            families.push(Family { name, promise, first: members[0] });
        }
        Self { families, positions, scopes }
    }

    pub fn get(&self, method: FunctionId) -> Option<&Family> {
        self.positions.get(&method).map(|&position| &self.families[position])
    }
}

#[derive(Clone, Default)]
struct Group {
    /// Those of bases come first.
    members: Vec<FunctionId>,
    /// The positions in the hierarchy of the classes that declare or inherit a member.
    classes: Vec<usize>,
}

fn group(facts: &Facts, hierarchy: &Hierarchy<'_>) -> Vec<Group> {
    // Each virtual function, and for each class the positions of those it declares or inherits.
    let (mut virtuals, mut declared) = (Vec::new(), Vec::new());
    for class in &hierarchy.classes {
        let start = virtuals.len();
        let methods = facts[class.record].methods.iter().copied();
        virtuals.extend(methods.filter(|&one| facts[one].is_virtual && facts[one].is_method()));
        declared.push(start..virtuals.len());
    }
    let visible: Vec<Vec<usize>> = (hierarchy.classes.iter())
        .map(|class| {
            facts.ancestors(class.record).into_iter().filter_map(|one| hierarchy.position(one))
        })
        .map(|ancestors| ancestors.flat_map(|class| declared[class].clone()).collect())
        .collect();

    // A union-find forest, in which the root of each set is its first member.
    let mut parents: Vec<usize> = (0..virtuals.len()).collect();
    for in_class in &visible {
        let mut first_with_key = HashMap::new();
        for &method in in_class {
            let first = *first_with_key.entry(key(&facts[virtuals[method]])).or_insert(method);
            let (one, other) = (find_root(&mut parents, first), find_root(&mut parents, method));
            parents[one.max(other)] = one.min(other);
        }
    }
    let mut groups = vec![Group::default(); virtuals.len()];
    for (class, in_class) in visible.iter().enumerate() {
        for &method in in_class {
            groups[find_root(&mut parents, method)].classes.push(class);
        }
    }
    for (index, &method) in virtuals.iter().enumerate() {
        groups[find_root(&mut parents, index)].members.push(method);
    }
    groups.retain(|group| !group.members.is_empty());
    groups
}

/// What is said of any member, as far as it holds for all.
fn joint_promise(facts: &Facts, annotations: &Annotations, members: &[FunctionId]) -> Annotation {
    let of = |&member: &FunctionId| annotations.of_function(facts, member);
    let mut promise = Annotation::default();
    for member in members {
        promise.merge(&of(member));
    }
    let roots = || members.iter().filter(|&&member| facts[member].overridden.is_empty());
    // What is said of a derived class is no promise for the other overrides of its base.
    promise.has_safe_class = roots().all(|root| of(root).has_safe_class);
    promise.has_steady_class = roots().all(|root| of(root).has_steady_class);
    // No override may throw unless every function that it overrides may.
    promise.throws &= !roots().any(|&root| facts[root].is_noexcept);
    promise
}

/// Equal for two functions if one override can serve both. A result that leads to a class may be
/// covariant, so it does not count.
fn key(method: &Function) -> (Option<&str>, &str, &str) {
    let result = &method.prototype.result;
    let result = result.record_behind().is_none().then_some(result.canonical.as_str());
    (result, &method.name.own, &method.signature)
}

/// Follows a union-find forest to its root.
fn find_root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}
