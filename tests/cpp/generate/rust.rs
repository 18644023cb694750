//! The Rust side: declarations, probes, subclasses and one test for each hierarchy.

use vtabula_abi::{Access, ClassId, Field, Method, Primitive, Type};

use super::{Hierarchy, Override, Spelling, spelling};

pub fn hierarchy(hierarchy: &Hierarchy) -> String {
    let each = |part: fn(&Hierarchy, ClassId) -> String| -> String {
        hierarchy.ids().map(|id| part(hierarchy, id)).collect()
    };
    format!(
        "mod seed_{} {{\nuse super::*;\n#[vtabula::cpp]\nunsafe mod classes {{\n{}{}}}\nuse classes::*;\n\
         {}{}#[test]\nfn both_languages_agree() {{\n{}}}\n}}\n",
        hierarchy.seed,
        each(class),
        each(shims),
        each(probe),
        each(subclass),
        each(comparison),
    )
}

fn signature(hierarchy: &Hierarchy, method: &Method, base: &str) -> String {
    let Spelling { suffix, rust_parameters, .. } = spelling(method);
    let result =
        method.returns.map_or(String::new(), |id| format!(" -> *mut {}", hierarchy.name(id)));
    format!("fn {}{suffix}(&self, {base}{rust_parameters}){result}", method.name)
}

fn field(hierarchy: &Hierarchy, Field { name, ty, .. }: &Field) -> String {
    let Type::Primitive(primitive) = *ty else { unreachable!("rich data is off") };
    let extent = hierarchy.target.extent(primitive);
    let spelt = match primitive {
        Primitive::Bool => "bool",
        Primitive::Char => "i8",
        Primitive::Short => "i16",
        Primitive::Int => "std::ffi::c_int",
        Primitive::Long => "std::ffi::c_long",
        Primitive::LongLong => "i64",
        Primitive::Float => "f32",
        Primitive::Double => "f64",
        Primitive::Pointer => "*mut u8",
        _ => {
            return format!(
                "#[cpp(size = {}, align = {})] pub {name}: u8",
                extent.size, extent.align
            );
        }
    };
    format!("pub {name}: {spelt}")
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn class(hierarchy: &Hierarchy, id: ClassId) -> String {
    let (class, name) = (&hierarchy.classes[id], hierarchy.name(id));
    let mut text = format!(
        "#[cpp(name = \"{name}\", {})]\npub struct {name} {{\n",
        when(class.is_final, "final")
    );
    for (index, base) in class.bases.iter().enumerate() {
        let kind = if base.is_virtual { "virtual" } else { "base" };
        let visibility = when(base.access == Access::Public, "pub");
        text += &format!(
            "  #[cpp({kind})] {visibility} base{index}: {},\n",
            hierarchy.name(base.class)
        );
    }
    for member in &class.fields {
        text += &format!("  {},\n", field(hierarchy, member));
    }
    text += &format!("}}\nimpl {name} {{\n");
    if hierarchy.parts(id) == [id] && hierarchy.is_buildable(id) {
        text +=
            &format!("  #[cpp(constructor, shim = \"new_{name}\")] pub safe fn new() -> Self;\n");
    }
    let destructor = |how| format!("  #[cpp({how}, shim = \"drop_{name}\")] fn drop(&mut self);\n");
    for (index, method) in class.methods.iter().enumerate() {
        let kind = if method.is_pure { "pure" } else { "virtual" };
        text += &if method.is_destructor() {
            destructor(if method.is_virtual || method.is_pure { kind } else { "const" })
        } else if hierarchy.is_virtual(id, index) {
            let (end, signature) =
                (when(method.is_final, "final"), signature(hierarchy, method, ""));
            format!("  #[cpp({kind}, name = \"{}\", {end})] pub safe {signature};\n", method.name)
        } else {
            format!("  #[cpp(skip, name = \"{}\")] fn other{index}();\n", method.name)
        };
    }
    if !class.methods.iter().any(Method::is_destructor) {
        text += &destructor("implicit");
    }
    text + "}\n"
}

fn shims(hierarchy: &Hierarchy, id: ClassId) -> String {
    let name = hierarchy.name(id);
    let mut functions = vec![
        ("sample", format!("() -> *mut {name}")),
        ("probe", format!("(object: &{name})")),
        ("new_twin", format!("() -> *mut {name}")),
        ("delete_twin", format!("(object: *mut {name})")),
    ];
    if hierarchy.layouts[id].has_virtual_destructor {
        functions.push(("delete", format!("(object: vtabula::cpp::Own<{name}>)")));
    }
    let declare = |(verb, rest)| {
        format!("#[cpp(shim = \"{verb}_{name}\")] pub safe fn {verb}_{name}{rest};\n")
    };
    functions.into_iter().map(declare).collect()
}

fn probe(hierarchy: &Hierarchy, id: ClassId) -> String {
    let name = hierarchy.name(id);
    let mut body = format!("  within(\"{name}\", object);\n");
    for field in &hierarchy.classes[id].fields {
        body += &format!("  within(\"field\", object.{}());\n", field.name);
    }
    for method in hierarchy.virtuals(id) {
        let Spelling { suffix, values, .. } = spelling(method);
        let call = format!("object.{}{suffix}({values})", method.name);
        body += &match method.returns {
            Some(_) => format!("  elsewhere(\"result\", {call});\n"),
            None => format!("  {call};\n"),
        };
    }
    for target in hierarchy.cast_targets(id).map(|target| hierarchy.name(target)) {
        body += &format!("  within(\"as {target}\", pointer(dynamic_cast::<{target}>(object)));\n");
    }
    if hierarchy.layouts[id].is_polymorphic {
        body += "  within(\"whole\", complete_object(object));\n";
    }
    for (index, base) in hierarchy.reachable_bases(id) {
        body += &format!("  rust_probe_{}(object.base{index}());\n", hierarchy.name(base));
    }
    format!("fn rust_probe_{name}(object: &{name}) {{\n{body}}}\n")
}

fn subclass(hierarchy: &Hierarchy, id: ClassId) -> String {
    let Some(overrides) = hierarchy.overrides(id) else { return String::new() };
    let name = hierarchy.name(id);
    let methods = overrides.iter().map(|&Override { method, calls, .. }| {
        let Spelling { suffix, names, is_intact, .. } = spelling(method);
        let finish = match (calls, method.returns) {
            (Some(_), _) => format!("base.{}{suffix}({names})", method.name),
            (None, Some(class)) => format!("sample_{}()", hierarchy.name(class)),
            (None, None) => String::new(),
        };
        format!(
            "  {} {{ self.check(); if {is_intact} {{ within(\"override {}{suffix}\", base.this()); }} {finish} }}\n",
            signature(hierarchy, method, &format!("base: Super<{name}>, ")),
            method.name,
        )
    });
    format!(
        "#[vtabula::cpp]\nunsafe impl {name}Impl for Canary {{\n{}}}\n",
        methods.collect::<String>()
    )
}

fn comparison(hierarchy: &Hierarchy, id: ClassId) -> String {
    let name = hierarchy.name(id);
    let probes = format!("[probe_{name}, rust_probe_{name}]");
    let mut text = format!("  compare_probes(sample_{name}(), {probes});\n");
    if hierarchy.overrides(id).is_none() {
        return text;
    }
    let parts = hierarchy.parts(id).into_iter();
    let constructor: String =
        parts.map(|part| format!("{}::new(), ", hierarchy.name(part))).collect();
    text += &format!("  let make = |canary| {name}::subclass({constructor}canary);\n");
    text +=
        &format!("  compare_subclasses(new_twin_{name}, delete_twin_{name}, make, {probes});\n");
    for owner in hierarchy.owners(id).map(|owner| hierarchy.name(owner)) {
        text += &format!("  compare_deletion(new_twin_{name}, make, delete_{owner});\n");
    }
    text
}
