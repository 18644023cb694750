//! Lists the members of classes with a walk of its own, to check that the generator forgets none.

use std::collections::{HashMap, HashSet};
use std::error::Error;

use clang::{Accessibility, Clang, Entity, EntityKind, Index, Unsaved};
use vtabula_bind::{Bindings, Place};

/// The number of public and protected members of the classes at `classes`.
///
/// # Errors
/// With those that `bindings` neither binds nor lists.
pub fn count_accounted_for(
    headers: &[String],
    flags: &[&str],
    classes: &HashSet<Place>,
    bindings: &Bindings,
) -> Result<usize, Box<dyn Error>> {
    let clang = Clang::new()?;
    let index = Index::new(&clang, false, false);
    let source: String = headers.iter().map(|header| format!("#include \"{header}\"\n")).collect();
    let unit = (index.parser("survey.cpp").arguments(&[&["-std=gnu++17"], flags].concat()))
        .unsaved(&[Unsaved::new("survey.cpp", source)])
        .parse()?;

    // All that one macro expands to is at one place, so the entries there are counted.
    let mut entries: HashMap<Place, usize> = HashMap::new();
    let listed =
        bindings.skipped.iter().chain(&bindings.omitted).filter_map(|one| one.place.clone());
    for place in listed.chain(bindings.bound.iter().map(|(_, place)| place.clone())) {
        *entries.entry(place).or_default() += 1;
    }
    let mut members = HashSet::new();
    collect(unit.get_entity(), classes, &mut members);
    let mut vanished = Vec::new();
    for &member in &members {
        match place(member).and_then(|place| entries.get_mut(&place)) {
            Some(left @ 1..) => *left -= 1,
            _ => vanished.push(format!("{:?} at {:?}", member.get_display_name(), place(member))),
        }
    }
    if vanished.is_empty() { Ok(members.len()) } else { Err(vanished.join("; ").into()) }
}

fn collect<'u>(scope: Entity<'u>, classes: &HashSet<Place>, members: &mut HashSet<Entity<'u>>) {
    use EntityKind::{ClassDecl, LinkageSpec, Namespace, StructDecl};
    for child in scope.get_children() {
        let is_class = matches!(child.get_kind(), ClassDecl | StructDecl) && child.is_definition();
        if is_class && place(child).is_some_and(|place| classes.contains(&place)) {
            add_members(child, members);
        }
        if is_class || matches!(child.get_kind(), Namespace | LinkageSpec) {
            collect(child, classes, members);
        }
    }
}

fn add_members<'u>(class: Entity<'u>, members: &mut HashSet<Entity<'u>>) {
    use EntityKind::{ClassDecl, EnumDecl, StructDecl, UnionDecl};
    for child in class.get_children() {
        let is_type = matches!(child.get_kind(), ClassDecl | StructDecl | UnionDecl | EnumDecl);
        if !child.is_declaration() || child.get_accessibility() == Some(Accessibility::Private) {
            continue;
        } else if is_type && child.is_anonymous() {
            // Its members are the class's own, unless it is the type of a field.
            if child.get_kind() == EnumDecl || child.is_anonymous_record_decl() {
                add_members(child, members);
            }
        } else if is_type {
            members.insert(child.get_definition().unwrap_or(child.get_canonical_entity()));
        } else if child.get_name().is_some() {
            members.insert(child);
        }
    }
}

fn place(entity: Entity<'_>) -> Option<Place> {
    let location = entity.get_location()?.get_expansion_location();
    let file = location.file?.get_path().to_string_lossy().into_owned();
    Some(Place { file, line: location.line, column: location.column })
}
