//! Has clang find what only an expression can name: an instance of a function template, or a macro.

use super::path::{Path, can_be_probed};
use crate::Builder;
use crate::clang::{Cursor, Kind};

const HELPERS: &str =
    "template <class T> T&& vtabula_value();\ntemplate <class T> T vtabula_copy(T);\n";

/// The C++ that uses each of the request's functions and constants.
pub fn probes(builder: &Builder) -> String {
    let mut text = HELPERS.to_owned();
    for (index, name) in
        builder.functions.iter().enumerate().filter(|(_, name)| can_be_probed(name))
    {
        for (form, expression) in uses(&Path::of(name)).iter().enumerate() {
            text += &format!("{}{form}() {{ (void)({expression}); }}\n", start_of_use(index));
        }
    }
    for (index, name) in
        builder.constants.iter().enumerate().filter(|(_, name)| can_be_probed(name))
    {
        text += &format!("using vtabula_type_of_{index} = decltype(vtabula_copy(({name})));\n");
        text += &format!("constexpr auto vtabula_value_of_{index} = {name};\n");
    }
    text
}

/// Expressions of which one may use the instance that `path` stands for. A signature gives the types
/// of the arguments. Without one, it is the only instance of that name, or one that takes none.
fn uses(path: &Path<'_>) -> Vec<String> {
    let Path { scope, name, template_arguments, signature } = path;
    if !path.has_arguments() {
        return Vec::new();
    }
    let arguments = path.parameters().into_iter().map(|ty| format!("vtabula_value<{ty}>()"));
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    if path.is_constructor() {
        return vec![format!("::new {scope}({arguments})")];
    }
    let constness = if path.is_const() { "const " } else { "" };
    let mut uses = vec![format!("{scope}::{name} {template_arguments}({arguments})")];
    if !scope.is_empty() {
        uses.push(format!(
            "vtabula_value<{constness}{scope}&>().{name} {template_arguments}({arguments})"
        ));
    }
    if signature.is_empty() {
        uses.push(format!("&{scope}::{name} {template_arguments}"));
    }
    uses
}

/// The instance that the probes for function number `index` use. `globals` are the unit's declarations.
pub fn instance<'u>(globals: &[Cursor<'u>], index: usize, path: &Path<'_>) -> Option<Cursor<'u>> {
    let start = format!("vtabula_use_{index}_");
    let is_meant = |function: &Cursor<'u>| match function.kind() {
        Kind::Constructor => path.is_constructor(),
        Kind::Function | Kind::Method => {
            function.name().replace(' ', "") == path.name.replace(' ', "")
        }
        _ => false,
    };
    let probes =
        globals.iter().filter(|one| one.kind() == Kind::Function && one.name().starts_with(&start));
    let used = probes.filter_map(|&probe| outermost_use(probe, &is_meant));
    used.into_iter().find(|function| {
        function.template().is_some_and(|from| from.kind() == Kind::FunctionTemplate)
    })
}

fn outermost_use<'u>(
    node: Cursor<'u>,
    is_meant: &impl Fn(&Cursor<'u>) -> bool,
) -> Option<Cursor<'u>> {
    let mut children = node.children().into_iter();
    children.find_map(|child| {
        child.referenced().filter(is_meant).or_else(|| outermost_use(child, is_meant))
    })
}

/// How each line starts that uses function number `index`.
pub fn start_of_use(index: usize) -> String {
    format!("void vtabula_use_{index}_")
}
