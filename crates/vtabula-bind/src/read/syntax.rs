//! Walks over clang's tree, and the names that C++ has for what is in it.

use std::collections::HashSet;

use crate::clang::{Cursor, Kind, RefQualifier, Type};

/// C++ that makes clang look `name` up, as `vtabula_type_INDEX`, and instantiate it.
pub fn type_probe(index: usize, name: &str) -> String {
    let alias = format!("vtabula_type_{index}");
    format!("using {alias} = {name};\nstatic_assert(sizeof({alias}) > 0, \"\");\n")
}

/// Whether this defines a class that has a name and a size.
pub fn is_named_class(declaration: Cursor<'_>) -> bool {
    matches!(declaration.kind(), Kind::Class | Kind::Union)
        && declaration.is_definition()
        && !declaration.is_anonymous()
        && declaration.ty().size().is_some()
}

/// Everything declared in `scope` and the namespaces and classes within it, in source order.
pub fn declarations(scope: Cursor<'_>) -> Vec<Cursor<'_>> {
    let mut found = Vec::new();
    let mut pending = vec![scope];
    while let Some(cursor) = pending.pop() {
        let kind = cursor.kind();
        if cursor == scope
            || matches!(kind, Kind::Namespace | Kind::Linkage | Kind::Class | Kind::Union)
        {
            pending.extend(cursor.children().into_iter().rev());
        }
        found.push(cursor);
    }
    found
}

/// The class, then each of its direct and indirect bases once, nearest first.
pub fn ancestors(class: Type<'_>) -> Vec<Type<'_>> {
    super::facts::breadth_first(class.bare(), |class| {
        class.bases().into_iter().map(|base| base.ty().bare())
    })
}

/// The member functions of the class and then those of its bases, nearest first.
pub fn all_methods(class: Type<'_>) -> impl Iterator<Item = Cursor<'_>> {
    ancestors(class).into_iter().flat_map(Type::methods)
}

/// The class or one of its bases, if that is an instance whose members libclang cannot list.
pub fn unlisted_ancestor(class: Type<'_>) -> Option<Type<'_>> {
    let is_unlisted = |ty: &Type<'_>| ty.definition().is_some_and(Cursor::is_unlisted_instance);
    ancestors(class).into_iter().find(is_unlisted)
}

/// The names of the classes and namespaces around a declaration, outermost first.
pub fn scopes(declaration: Cursor<'_>) -> Vec<String> {
    let around = std::iter::successors(declaration.parent(), |scope| scope.parent());
    let written = around.filter(|scope| match scope.kind() {
        Kind::Namespace => !scope.is_inline_namespace() && !scope.is_anonymous(),
        kind => matches!(kind, Kind::Class | Kind::Union),
    });
    let mut names: Vec<_> = written.map(Cursor::name).collect();
    names.reverse();
    names
}

/// `ns::Class::name`, without template arguments.
pub fn qualified(declaration: Cursor<'_>) -> String {
    [scopes(declaration), vec![declaration.name()]].concat().join("::")
}

/// Empty for an anonymous struct or union, which clang calls `(anonymous union at ..)`.
pub fn field_name(field: Cursor<'_>) -> String {
    let name = field.name();
    if name.contains('(') { String::new() } else { name }
}

/// Whether the compiler has declared a member function. It puts those at the class's name.
pub fn is_implicit(function: Cursor<'_>) -> bool {
    let Some(class) = function.parent().filter(|class| class.place() == function.place()) else {
        return false;
    };
    // All that one macro expands to is at one place.
    let is_written =
        |one: &Cursor<'_>| one.kind() == function.kind() && one.place() == function.place();
    (function.is_defaulted() || function.is_deleted()) && !class.members().iter().any(is_written)
}

/// `ns::Class::name(int) const`
pub fn full_name(function: Cursor<'_>) -> String {
    qualified(function) + &signature(function)
}

/// A function's parameter types and qualifiers, spelt the same in every override.
pub fn signature(function: Cursor<'_>) -> String {
    parameter_list(function, function.ty()) + &qualifiers(function)
}

/// The parameters of a function type in parentheses, as `context` spells them.
pub fn parameter_list(context: Cursor<'_>, ty: Type<'_>) -> String {
    let mut parameters: Vec<_> = ty.parameters().iter().map(|&one| context.spell(one)).collect();
    if ty.is_variadic() {
        parameters.push("...".to_owned());
    }
    format!("({})", parameters.join(", "))
}

/// What follows a method's parameters, each word after a space: ` const &`.
pub fn qualifiers(function: Cursor<'_>) -> String {
    let reference = match function.ty().ref_qualifier() {
        Some(RefQualifier::LValue) => " &",
        Some(RefQualifier::RValue) => " &&",
        None => "",
    };
    let constness = if function.is_const() { " const" } else { "" };
    let volatility = if function.is_volatile() { " volatile" } else { "" };
    [constness, volatility, reference].concat()
}

/// The names in `scope` that are no types. One hides a class or enum of the same name, as the
/// function `stat` hides the struct. A namespace within is searched too, and qualifies its names.
pub fn value_names(scope: Cursor<'_>) -> HashSet<String> {
    let mut names = HashSet::new();
    let mut pending = vec![(scope, String::new())];
    while let Some((scope, prefix)) = pending.pop() {
        for member in scope.members() {
            match member.kind() {
                Kind::Namespace if !member.is_inline_namespace() && !member.is_anonymous() => {
                    pending.push((member, format!("{prefix}{}::", member.name())));
                }
                Kind::Namespace | Kind::Linkage | Kind::Enum => {
                    pending.push((member, prefix.clone()))
                }
                Kind::Function
                | Kind::FunctionTemplate
                | Kind::Method
                | Kind::Variable
                | Kind::Field
                | Kind::Enumerator => {
                    names.insert(prefix.clone() + &member.name());
                }
                _ => {}
            }
        }
    }
    names
}
