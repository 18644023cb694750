//! The C++ side.

use abi_tests::source::{declarator, definitions};
use vtabula_abi::{ClassId, Method};

use super::{Hierarchy, Override, Spelling, spelling};

pub const PRELUDE: &str = r#"#include "prelude.h"
// Each notes an event: with an address within the object under test, or with any other.
SHIM void within(const char* event, const void* address), elsewhere(const char* event, const void* address);
"#;

pub fn hierarchy(hierarchy: &Hierarchy) -> String {
    let mut text = definitions(&hierarchy.classes);
    for id in hierarchy.ids() {
        text += &format!("SHIM {0}* sample_{0}();\n", hierarchy.name(id));
    }
    for id in hierarchy.ids() {
        text += &[members(hierarchy, id), probe(hierarchy, id), shims(hierarchy, id)].concat();
    }
    text
}

fn head(hierarchy: &Hierarchy, id: ClassId, method: &Method, scope: &str) -> String {
    let method = Method { signature: spelling(method).cpp_parameters.into(), ..method.clone() };
    declarator(&hierarchy.classes, &hierarchy.classes[id], &method, scope)
}

fn result(hierarchy: &Hierarchy, method: &Method) -> String {
    method.returns.map_or(String::new(), |id| format!("return sample_{}();", hierarchy.name(id)))
}

fn members(hierarchy: &Hierarchy, id: ClassId) -> String {
    let name = hierarchy.name(id);
    let mut text = String::new();
    if hierarchy.parts(id) == [id] {
        text += &format!("{name}::{name}() {{}}\n");
    }
    for method in &hierarchy.classes[id].methods {
        let Spelling { suffix, is_intact, .. } = spelling(method);
        // Rust runs no destructor of an interface.
        let is_silent = hierarchy.is_interface && method.is_destructor();
        text += &format!(
            "{} {{ if ({} && {is_intact}) within(\"{name}::{}{suffix}\", this); {} }}\n",
            head(hierarchy, id, method, &format!("{name}::")),
            !is_silent,
            method.name,
            result(hierarchy, method),
        );
    }
    text
}

fn probe(hierarchy: &Hierarchy, id: ClassId) -> String {
    let name = hierarchy.name(id);
    let mut body = format!("  within(\"{name}\", object);\n");
    for field in &hierarchy.classes[id].fields {
        body += &format!("  within(\"field\", &object->{});\n", field.name);
    }
    for method in hierarchy.virtuals(id) {
        let call = format!("object->{}({})", method.name, spelling(method).values);
        body += &match method.returns {
            Some(_) => format!("  elsewhere(\"result\", {call});\n"),
            None => format!("  {call};\n"),
        };
    }
    for target in hierarchy.cast_targets(id).map(|target| hierarchy.name(target)) {
        body += &format!("  within(\"as {target}\", dynamic_cast<{target}*>(object));\n");
    }
    if hierarchy.layouts[id].is_polymorphic {
        body += "  within(\"whole\", dynamic_cast<void*>(object));\n";
    }
    for (_, base) in hierarchy.reachable_bases(id) {
        body += &format!("  probe_{}(object);\n", hierarchy.name(base));
    }
    format!("SHIM void probe_{name}({name}* object) {{\n{body}}}\n")
}

fn subclass<'a>(
    hierarchy: &Hierarchy,
    id: ClassId,
    prefix: &str,
    overrides: impl Iterator<Item = &'a Override<'a>>,
) -> String {
    let methods = overrides.map(|&Override { method, calls, .. }| {
        let Spelling { suffix, names, is_intact, .. } = spelling(method);
        let finish = match calls {
            Some(class) => format!("return ::{}::{}({names});", hierarchy.name(class), method.name),
            None => result(hierarchy, method),
        };
        format!(
            "  {} override {{ if ({is_intact}) within(\"override {}{suffix}\", (const ::{}*)this); {finish} }}\n",
            head(hierarchy, id, method, ""),
            method.name,
            hierarchy.name(id),
        )
    });
    format!(
        "struct {prefix}{0} : {0} {{\n{1}}};\n",
        hierarchy.name(id),
        methods.collect::<String>()
    )
}

fn shims(hierarchy: &Hierarchy, id: ClassId) -> String {
    let (name, layout) = (hierarchy.name(id), &hierarchy.layouts[id]);
    let mut text = String::new();
    if layout.has_virtual_destructor {
        text += &format!("SHIM void delete_{name}({name}* object) {{ delete object; }}\n");
    }
    if let Some(overrides) = hierarchy.overrides(id) {
        text += &subclass(hierarchy, id, "Twin", overrides.iter());
        text += &subclass(hierarchy, id, "Filled", overrides.iter().filter(|each| each.is_pure));
        text += &format!("SHIM {name}* new_twin_{name}() {{ return new Twin{name}; }}\n");
        text += &format!(
            "SHIM void delete_twin_{name}({name}* object) {{ delete static_cast<Twin{name}*>(object); }}\n"
        );
    }
    if !hierarchy.is_buildable(id) {
        return text + &format!("{name}* sample_{name}() {{ return nullptr; }}\n");
    }
    let built = if layout.is_abstract { format!("Filled{name}") } else { name.to_owned() };
    text += &format!("SHIM void new_{name}(void* place) {{ new (place) {built}; }}\n");
    text += &format!("SHIM void drop_{name}({built}* object) {{ object->{built}::~{built}(); }}\n");
    text += &format!("static {name}* const the_{name} = new {built};\n");
    text + &format!("{name}* sample_{name}() {{ return the_{name}; }}\n")
}
