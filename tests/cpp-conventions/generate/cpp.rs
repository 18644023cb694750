//! The C++ side of the cases. It includes no header, so that it compiles for every target.

use std::fmt::Write;

use super::types::{Constructor, Copying, Kind, Leaf, Shape, Type};
use super::{Case, RESULT};

const PRELUDE: &str = r#"
using size = decltype(sizeof 0);
struct Place { void* address; };
inline void* operator new(size, Place place) { return place.address; }
#define EXPORT extern "C"

EXPORT void report(bool is_right, int number);
EXPORT void count_objects(int change);

// As `Number::from_seed` in src/lib.rs.
template <class T> T number(int seed) { return T(T(0) - T(seed * 3 + 1)); }
template <> bool number(int seed) { return seed % 2; }
"#;

pub fn source(cases: &[Case]) -> String {
    let mut text = [PRELUDE, vtabula_abi::support::CALLS].concat();
    for case in cases {
        text.extend(case.types().map(definition));
        text += &functions(case);
    }
    text
}

fn spell(ty: &Type) -> &str {
    if let Kind::Scalar(scalar) = ty.kind { scalar.cpp } else { &ty.name }
}

/// An expression for the value that comes from `seed`.
fn make(ty: &Type, seed: usize) -> String {
    let name = &ty.name;
    match ty.kind {
        Kind::Scalar(scalar) => format!("number<{}>({seed})", scalar.cpp),
        Kind::Enum { integer, .. } => format!("{name}(number<{}>({seed}))", integer.cpp),
        Kind::Struct { .. } => format!("make_{name}({seed})"),
        Kind::Class { .. } => format!("{name}({seed})"),
    }
}

/// A statement that reports whether `value` came from `seed`.
fn check(ty: &Type, value: &str, seed: usize) -> String {
    match ty.scalar() {
        // The conversion shows an integer that the caller failed to extend.
        Some(scalar) if scalar.size < 4 => {
            format!("report(int({value}) == int({}), {seed});", make(ty, seed))
        }
        Some(_) => format!("report({value} == {}, {seed});", make(ty, seed)),
        None => format!("report({}_is({value}, {seed}), {seed});", ty.name),
    }
}

fn definition(ty: &Type) -> String {
    let name = &ty.name;
    let mut fields = String::new();
    for (index, field) in ty.fields().iter().enumerate() {
        let length = field.length.map(|length| format!("[{length}]")).unwrap_or_default();
        write!(fields, "{} f{index}{length}; ", field.scalar.cpp).unwrap();
    }
    let (mut fill, mut compare) = (String::new(), String::new());
    for (index, Leaf { path, scalar }) in ty.live_leaves().iter().enumerate() {
        let number = format!("number<{}>(seed + {index})", scalar.cpp);
        write!(fill, "value.{path} = {number}; ").unwrap();
        write!(compare, " && value.{path} == {number}").unwrap();
    }
    let is =
        format!("EXPORT bool {name}_is(const {name}& value, int seed) {{ return true{compare}; }}");
    match ty.kind {
        Kind::Scalar(_) => String::new(),
        Kind::Enum { integer, .. } => format!("enum class {name} : {} {{}};\n", integer.cpp),
        Kind::Struct { shape, constructor, .. } => {
            let (pack, head) = match shape {
                Shape::Natural => (String::new(), "struct".to_owned()),
                Shape::Union => (String::new(), "union".to_owned()),
                Shape::Packed(pack) => (pack.to_string(), "struct".to_owned()),
                Shape::Aligned(align) => (String::new(), format!("struct alignas({align})")),
            };
            let constructor = match constructor {
                None => String::new(),
                Some(Constructor::Default) => format!("{name}() {{}}"),
                Some(Constructor::FromNumber) => format!("{name}() = default; {name}(int) {{}}"),
            };
            format!(
                "#pragma pack({pack})\n{head} {name} {{ {fields}{constructor} }};\n#pragma pack()\n\
                 static {name} make_{name}(int seed) {{ {name} value; {fill}return value; }}\n{is}\n"
            )
        }
        Kind::Class { is_aligned, copy, .. } => {
            let body = "{ __builtin_memcpy(this, &other, sizeof other); count_objects(1); }";
            let moving = format!("{name}({name}&& other) {body}");
            let copying = match copy {
                Copying::Trivial => String::new(),
                Copying::TrivialBesideMove => format!("{name}(const {name}&) = default; {moving}"),
                Copying::Provided => format!("{name}(const {name}& other) {body}"),
                Copying::MoveOnly => moving,
            };
            let align = if is_aligned { "alignas(16)" } else { "" };
            format!(
                "struct {align} {name} {{\n  {fields}\n  {copying}\n  \
                 explicit {name}(int seed) {{ {name}& value = *this; {fill}count_objects(1); }}\n  \
                 ~{name}() {{ count_objects(-1); }}\n}};\n{is}\n\
                 EXPORT void {name}_new(void* place, int seed) {{ new (Place{{place}}) {name}(seed); }}\n\
                 EXPORT void {name}_drop({name}* value) {{ value->~{name}(); }}\n"
            )
        }
    }
}

fn functions(case: &Case) -> String {
    let name = &case.name;
    let attribute = |convention: Option<&str>| {
        convention.map(|name| format!("__attribute__(({name}))")).unwrap_or_default()
    };
    let (method, free) = (attribute(case.convention), attribute(case.free_convention()));
    let list = |item: &dyn Fn(usize, &Type) -> String| -> Vec<String> {
        case.parameters.iter().enumerate().map(|(index, ty)| item(index, ty)).collect()
    };
    let parameters = list(&|index, ty| format!("{} a{index}", spell(ty))).join(", ");
    let arguments = list(&|index, ty| make(ty, index)).join(", ");
    let checks = list(&|index, ty| check(ty, &format!("a{index}"), index)).join(" ");
    let result = case.result.as_ref().map_or("void", spell);
    let value = case.result.as_ref().map(|ty| make(ty, RESULT)).unwrap_or_default();
    let call = format!("object.call({arguments})");
    let call = case.result.as_ref().map_or(format!("{call};"), |ty| check(ty, &call, RESULT));

    let mut shim_parameters = list(&|index, ty| {
        format!("{}{} a{index}", spell(ty), if ty.is_class() { "&" } else { "" })
    });
    let (mut shim_result, mut shim_end) = (result, format!("return {value};"));
    if case.result.as_ref().is_some_and(Type::is_class) {
        shim_parameters.insert(0, "void* place".to_owned());
        (shim_result, shim_end) = ("void", format!("new (Place{{place}}) {value};"));
    }
    let shim_parameters = shim_parameters.join(", ");
    let others = if case.is_bridged {
        format!("VTABULA_BRIDGE(bridge_{name}, {method}, {result}({parameters}));\n")
    } else {
        format!(
            "EXPORT {result} {free} free_{name}({parameters}) {{ {checks} return {value}; }}\n\
             EXPORT {shim_result} shim_{name}({shim_parameters}) {{ {checks} {shim_end} }}\n"
        )
    };
    format!(
        "struct {name} {{ virtual {result} {method} call({parameters}); }};\n\
         {result} {method} {name}::call({parameters}) {{ {checks} return {value}; }}\n\
         {others}\
         EXPORT void new_{name}(void* place) {{ new (Place{{place}}) {name}; }}\n\
         EXPORT void drive_{name}({name}& object) {{ {call} }}\n\n"
    )
}
