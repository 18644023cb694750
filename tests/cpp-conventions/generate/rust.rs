//! The Rust side of the cases: one module for each.

use std::fmt::Write;

use super::types::{Copying, Home, Kind, Leaf, Shape, Type};
use super::{Case, RESULT};

pub fn source(cases: &[Case]) -> String {
    let mut text: String = cases.iter().map(module).collect();
    text += "pub const CASES: &[Case] = &[\n";
    for Case { name, .. } in cases {
        writeln!(text, "    of_{name}::CASE,").unwrap();
    }
    text + "];\n"
}

fn home(ty: &Type) -> Home {
    match ty.kind {
        Kind::Enum { home, .. } | Kind::Struct { home, .. } => home,
        _ => Home::Module,
    }
}

fn spell(ty: &Type) -> &str {
    if let Kind::Scalar(scalar) = ty.kind { scalar.rust } else { &ty.name }
}

/// The type as a declaration writes it.
fn declared(ty: &Type) -> String {
    let name = spell(ty);
    match ty.kind {
        _ if home(ty) == Home::Module => name.to_owned(),
        Kind::Enum { integer, .. } => format!("Enum<super::{name}, {}>", integer.rust),
        Kind::Struct { constructor: Some(_), .. } => format!("NonAggregate<super::{name}>"),
        _ => format!("Aggregate<super::{name}>"),
    }
}

/// An expression for the value that comes from `seed`.
fn make(ty: &Type, seed: usize) -> String {
    let name = spell(ty);
    match ty.kind {
        Kind::Scalar(_) => format!("{name}::from_seed({seed})"),
        Kind::Enum { .. } => format!("{name}(Number::from_seed({seed}))"),
        Kind::Class { .. } => format!("{name}::new({seed})"),
        Kind::Struct { .. } => {
            let mut text = format!("{{ let mut value: {name} = unsafe {{ zeroed() }}; ");
            for (index, Leaf { path, .. }) in ty.live_leaves().iter().enumerate() {
                write!(text, "unsafe {{ value.{path} = Number::from_seed({}) }}; ", seed + index)
                    .unwrap();
            }
            text + "value }"
        }
    }
}

/// A statement that reports whether the variable `value` came from `seed`.
fn check(ty: &Type, value: &str, seed: usize) -> String {
    let is_right = match ty.kind {
        Kind::Scalar(_) => format!("{value}.is_from_seed({seed})"),
        Kind::Enum { .. } => format!("{value}.0.is_from_seed({seed})"),
        Kind::Struct { .. } | Kind::Class { .. } => format!("{}_is(&{value}, {seed})", ty.name),
    };
    format!("report({is_right}, {seed});")
}

fn definition(ty: &Type) -> String {
    let name = &ty.name;
    let mut fields = String::new();
    for (index, field) in ty.fields().iter().enumerate() {
        let scalar = field.scalar.rust;
        let ty = field.length.map_or(scalar.to_owned(), |length| format!("[{scalar}; {length}]"));
        write!(fields, "pub f{index}: {ty}, ").unwrap();
    }
    match ty.kind {
        Kind::Scalar(_) => String::new(),
        Kind::Enum { integer, home: Home::Module } => {
            format!("#[repr({})] pub enum {name} {{}}\n", integer.rust)
        }
        // A struct is the least like an enum of all that could stand for one.
        Kind::Enum { integer, .. } => {
            format!("#[repr(C)] pub struct {name}(pub {});\n", integer.rust)
        }
        Kind::Struct { shape, constructor, home, .. } => {
            let (repr, keyword) = match shape {
                Shape::Natural => (String::new(), "struct"),
                Shape::Union => (String::new(), "union"),
                Shape::Packed(pack) => (format!(", packed({pack})"), "struct"),
                Shape::Aligned(align) => (format!(", align({align})"), "struct"),
            };
            let option = match (home, constructor) {
                (Home::Elsewhere, _) => "",
                (Home::Module, None) => "#[cpp(aggregate)]",
                (Home::Module, Some(_)) => "#[cpp(non_aggregate)]",
            };
            format!("{option} #[repr(C{repr})] pub {keyword} {name} {{ {fields}}}\n")
        }
        Kind::Class { is_aligned, copy, .. } => {
            let is_trivial = matches!(copy, Copying::Trivial | Copying::TrivialBesideMove);
            let copy = if is_trivial { "trivial_copy" } else { "nontrivial_copy" };
            let align = if is_aligned { ", alignas = 16" } else { "" };
            format!(
                "#[cpp({copy}{align})] pub struct {name} {{ {fields}}}\n\
                 impl {name} {{\n\
                 #[cpp(constructor, shim = \"{name}_new\")] pub safe fn new(seed: i32) -> Self;\n\
                 #[cpp(shim = \"{name}_drop\")] fn drop(&mut self);\n}}\n"
            )
        }
    }
}

/// The `#[cpp]` module of a case.
fn declarations(case: &Case) -> String {
    let name = &case.name;
    let mut types: String =
        case.types().filter(|ty| home(ty) == Home::Module).map(definition).collect();
    for ty in case.types().filter(|ty| ty.scalar().is_none()) {
        let (name, path) = (&ty.name, if home(ty) == Home::Module { "" } else { "super::" });
        let signature = format!("{name}_is(value: &{path}{name}, seed: i32) -> bool");
        writeln!(types, "#[cpp(shim = \"{name}_is\")] pub safe fn {signature};").unwrap();
    }
    let parameters = case.parameters.iter().enumerate();
    let parameters: Vec<_> =
        parameters.map(|(index, ty)| format!("a{index}: {}", declared(ty))).collect();
    let parameters = parameters.join(", ");
    let result = case.result.as_ref().map_or("()".to_owned(), declared);
    let option = |convention: Option<&str>| {
        convention.map(|name| format!(", convention = {name:?}")).unwrap_or_default()
    };
    let (method, free) = (option(case.convention), option(case.free_convention()));
    let (bridge, functions) = if case.is_bridged {
        (format!(", bridge = \"bridge_{name}\""), String::new())
    } else {
        let functions = format!(
            "#[cpp(link_name = \"free_{name}\"{free})] pub safe fn free({parameters}) -> {result};\n\
             #[cpp(shim = \"shim_{name}\")] pub safe fn shim({parameters}) -> {result};\n"
        );
        (String::new(), functions)
    };
    format!(
        "#[vtabula::cpp]\npub unsafe mod classes {{\n{types}\
         #[cpp(single_thread)] pub struct {name};\n\
         impl {name} {{\n\
         #[cpp(constructor, shim = \"new_{name}\")] pub safe fn new() -> Self;\n\
         #[cpp(virtual{method}{bridge})] pub safe fn call(&self, {parameters}) -> {result};\n}}\n\
         {functions}\
         #[cpp(shim = \"drive_{name}\")] pub safe fn drive(object: &{name});\n}}\n"
    )
}

fn module(case: &Case) -> String {
    let name = &case.name;
    let elsewhere: String =
        case.types().filter(|ty| home(ty) == Home::Elsewhere).map(definition).collect();
    let list = |item: &dyn Fn(usize, &Type) -> String| -> Vec<String> {
        case.parameters.iter().enumerate().map(|(index, ty)| item(index, ty)).collect()
    };
    let arguments = list(&|index, ty| make(ty, index)).join(", ");
    let checks = list(&|index, ty| check(ty, &format!("a{index}"), index)).join(" ");
    let parameters = list(&|index, ty| {
        format!("a{index}: {}{}", if ty.is_class() { "&" } else { "" }, spell(ty))
    });
    let parameters = parameters.join(", ");
    let (result, value, check_result) = match &case.result {
        None => ("()".to_owned(), String::new(), String::new()),
        Some(ty) => {
            let name = spell(ty);
            let result = if ty.is_class() { format!("impl Init<{name}>") } else { name.to_owned() };
            (result, make(ty, RESULT), check(ty, "result", RESULT))
        }
    };
    let (declarations, count) = (declarations(case), case.types().count());
    let (mut callers, mut routes) = (String::new(), String::new());
    for route in ["free", "shim"] {
        let caller = format!("calls_{route}_{name}");
        if case.is_bridged {
            write!(routes, "{route}_call: None, ").unwrap();
        } else {
            let body = format!("let result = {route}({arguments}); {check_result}");
            writeln!(callers, "#[unsafe(no_mangle)] fn {caller}() {{ {body} }}").unwrap();
            write!(routes, "{route}_call: Some({caller}), ").unwrap();
        }
    }
    format!(
        "pub mod of_{name} {{\nuse super::*;\nuse classes::*;\n{elsewhere}{declarations}\
         struct Probe;\n\
         #[vtabula::cpp] unsafe impl {name}Impl for Probe {{\n\
         fn call(&self, {parameters}) -> {result} {{ {checks} {value} }}\n}}\n\
         #[unsafe(no_mangle)] #[inline(never)] fn calls_virtual_{name}(this: &{name}) {{ let result = this.call({arguments}); {check_result} }}\n\
         {callers}\
         #[unsafe(no_mangle)] fn is_called_{name}() {{ drive(&{name}::subclass({name}::new(), Probe)) }}\n\
         pub const CASE: Case = Case {{\n\
         name: \"{name}\", values: {count},\n\
         virtual_call: || calls_virtual_{name}(pin!(Local::new()).build({name}::new())),\n\
         {routes} override_call: is_called_{name},\n}};\n}}\n\n"
    )
}
