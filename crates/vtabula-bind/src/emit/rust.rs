//! Prints the `#[cpp]` module, in the syntax of `docs/cpp-reference.md`.

mod docs;
mod lines;
mod options;
mod types;

use std::path::Path;

use vtabula_abi::Extent;

use self::docs::{alias, cpp_line, doc_comments, docs, function_docs};
use self::lines::{Lines, block, lines, paragraphs};
use self::options::{Options, role_options, virtual_options};
use self::types::{arrow, literal, number};
use super::{helpers, notice, report, traits};
use crate::plan::model::{
    Allocation, Class, Constant, Enum, Field, Function, Item, Literal, Member, Module,
    ReceiverForm, RuntimeContainer, Struct, Structure, Unbound,
};
use crate::text::doc_lines;

/// C++ decides the names and signatures, so Rust's conventions for them do not apply.
const ALLOWED: &str = "#[allow(dead_code, missing_docs, nonstandard_style, unused_imports)]
#[allow(clippy::all, clippy::pedantic, rustdoc::all)]";
const IMPORTS: &str = "use ::core::ffi::{c_char, c_void};
use ::core::ptr::NonNull;
use ::vtabula::cpp::{Own, UniquePtr};";

pub fn print(module: &Module) -> String {
    let options = Options::default()
        .text("target", Some(module.target.triple()))
        .text("exceptions", module.exceptions.as_deref());
    let items = paragraphs([lines(IMPORTS)].into_iter().chain(module.items.iter().map(item)));
    let body = block(&format!("pub unsafe mod {}", module.name), items).join("\n");
    format!("{}\n{ALLOWED}\n#[::vtabula::cpp({})]\n{body}\n", notice(module), options.list())
}

fn item(item: &Item) -> Lines {
    match item {
        Item::Class(declared) => class(declared),
        Item::Struct(declared) => plain_struct(declared),
        Item::Enum(declared) => enumeration(declared),
        Item::Incomplete { origin, name, cpp } => {
            let advice = format!(
                "/// {}\n///\n/// It is only a name here. To get its members, name it with `class`.",
                cpp_line(cpp)
            );
            [lines(&advice), alias(origin, name), vec![format!("pub type {name};")]].concat()
        }
        Item::Alias { name, target } => vec![format!("pub type {name} = {target};")],
        Item::Conversion(conversion) => lines(&traits::conversion(conversion)),
        Item::Operator(operator) => lines(&traits::operator(operator)),
        Item::SizeCheck { path, extent: Extent { size, align } } => vec![
            "const _: () = ::core::assert!(".to_owned(),
            format!("    ::core::mem::size_of::<{path}>() == {size}"),
            format!("        && ::core::mem::align_of::<{path}>() == {align},"),
            format!("    \"`{path}` must have size {size} and alignment {align}, as in C++\","),
            ");".to_owned(),
        ],
        Item::VaList(members) => {
            paragraphs([lines(helpers::VA_LIST), implementation("VaList", members)])
        }
        Item::Member(one) => member(one),
        Item::SelfTest(raw) => paragraphs([function(raw), lines(helpers::SELF_TEST)]),
    }
}

fn class(class: &Class) -> Lines {
    let mut options = Options::default()
        .text("name", Some(&class.cpp))
        .text("rtti_name", class.rtti_name.as_deref())
        .extent(class.extent);
    if let Some(structure) = &class.structure {
        options = (options.number("alignas", structure.alignas).number("pack", structure.pack))
            .flag("pod", structure.is_pod)
            .flag("final", structure.is_final)
            .flag("no_rtti", structure.lacks_rtti);
    }
    options = options
        .flag("send", class.is_send)
        .flag("sync", class.is_sync)
        .flag("single_thread", class.is_single_thread);
    options = options
        .flag("trivial_copy", class.has_trivial_copy == Some(true))
        .flag("nontrivial_copy", class.has_trivial_copy == Some(false));
    options = match &class.allocation {
        Allocation::Usual => options,
        Allocation::Own { new, delete } => options
            .text("new", new.as_deref())
            .flag("no_new", new.is_none())
            .text("delete", Some(delete)),
        Allocation::NeverDeleted => options.flag("no_delete", true),
    };
    options = match &class.runtime {
        Some(RuntimeContainer { symbol, element: None }) => options.text("string", Some(symbol)),
        Some(RuntimeContainer { symbol, element: Some(element) }) => {
            options.text("vector", Some(symbol)).text("element", Some(&element.to_string()))
        }
        None => options,
    };
    let head = format!("pub struct {}", class.name);
    let body = match &class.structure {
        Some(structure) => block(&head, bases_and_data(structure)),
        None => vec![format!("{head};")],
    };
    let declaration =
        [docs(&class.docs), alias(&class.origin, &class.name), options.attribute(), body].concat();
    if class.runtime.is_some() {
        return declaration;
    }
    paragraphs([declaration, implementation(&class.name, &class.members)])
}

fn bases_and_data(structure: &Structure) -> Lines {
    let mut lines = Vec::new();
    for base in &structure.bases {
        lines.push(format!("#[cpp({})]", if base.is_virtual { "virtual" } else { "base" }));
        lines.push(format!("{}{}: {},", visibility(base.is_public), base.accessor, base.class));
    }
    for data in &structure.data {
        let options = Options::default().extent(data.extent);
        lines.extend(match &data.field {
            Some(typed) => field(typed, &options),
            None => [options.attribute(), vec![format!("_bytes_{}: (),", data.offset)]].concat(),
        });
    }
    lines
}

fn field(field: &Field, options: &Options) -> Lines {
    let declaration = format!("{}{}: {},", visibility(field.is_public), field.name, field.ty);
    [
        doc_comments(doc_lines(&field.origin.comment)),
        alias(&field.origin, &field.name),
        options.attribute(),
        vec![declaration],
    ]
    .concat()
}

fn plain_struct(declared: &Struct) -> Lines {
    let fields = declared.fields.iter().flat_map(|(typed, extent)| {
        field(typed, &extent.map(|extent| Options::default().extent(extent)).unwrap_or_default())
    });
    let keyword = if declared.is_union { "union" } else { "struct" };
    let body = block(&format!("pub {keyword} {}", declared.name), fields.collect());
    let declaration = [
        docs(&declared.docs),
        alias(&declared.origin, &declared.name),
        Options::default()
            .flag("aggregate", declared.is_aggregate == Some(true))
            .flag("non_aggregate", declared.is_aggregate == Some(false))
            .attribute(),
        lines("#[repr(C)]\n#[derive(Clone, Copy)]"),
        body,
    ]
    .concat();
    if declared.members.is_empty() {
        return declaration;
    }
    paragraphs([declaration, implementation(&declared.name, &declared.members)])
}

fn enumeration(declared: &Enum) -> Lines {
    let enumerator = |one: &Constant| {
        [
            docs(&one.docs),
            alias(&one.origin, &one.name),
            vec![format!("{} = {},", one.name, number(one.value, declared.integer))],
        ]
        .concat()
    };
    let body = block(
        &format!("pub enum {}", declared.name),
        declared.enumerators.iter().flat_map(enumerator).collect(),
    );
    [
        docs(&declared.docs),
        alias(&declared.origin, &declared.name),
        vec![format!("#[repr({})]", declared.integer)],
        body,
    ]
    .concat()
}

fn implementation(name: &str, members: &[Member]) -> Lines {
    let mut groups: Vec<Lines> = Vec::new();
    let mut follows_reason = false;
    for one in members {
        // The reason for a placeholder stands right above it.
        match groups.last_mut() {
            Some(reason) if follows_reason && matches!(one, Member::Placeholder { .. }) => {
                reason.extend(member(one));
            }
            _ => groups.push(member(one)),
        }
        follows_reason = matches!(one, Member::Unbound(_));
    }
    block(&format!("impl {name}"), paragraphs(groups))
}

fn member(member: &Member) -> Lines {
    match member {
        Member::Function(declared) => function(declared),
        Member::Getter { function, field } => {
            let head = format!("pub fn {}(&self) -> {}", function.name, function.result.rust);
            [
                function_docs(function),
                lines("#[inline]"),
                block(&head, vec![format!("self.{field}")]),
            ]
            .concat()
        }
        Member::Placeholder { name, role, result } => {
            let result =
                result.as_ref().map(|class| format!(" -> *mut {class}")).unwrap_or_default();
            [
                virtual_options(role).flag("skip", true).attribute(),
                vec![format!("fn {name}(&self){result};")],
            ]
            .concat()
        }
        Member::Constant(Constant { docs: text, origin, name, value }, integer) => {
            let value = number(*value, *integer);
            [
                docs(text),
                alias(origin, name),
                vec![format!("pub const {name}: {integer} = {value};")],
            ]
            .concat()
        }
        Member::Literal(Literal { docs: text, origin, name, ty, value }) => [
            docs(text),
            alias(origin, name),
            vec![format!("pub const {name}: {ty} = {};", literal(*value, ty))],
        ]
        .concat(),
        Member::Helper(helper) => lines(&helpers::text(helper)),
        Member::HidingStub(name) => vec![
            "/// Cannot be called: C++ hides the base's method. Call it on the base.".to_owned(),
            format!("pub fn {name}(&self, _hidden_in_cpp: ::core::convert::Infallible) {{}}"),
        ],
        Member::Unbound(unbound) => vec![comment(unbound)],
    }
}

/// The folder is left out, so that the text is the same on every machine.
fn comment(unbound: &Unbound) -> String {
    let mut skipped = report::skipped(unbound);
    if let Some(place) = &mut skipped.place {
        place.file =
            Path::new(&place.file).file_name().unwrap_or_default().to_string_lossy().into_owned();
    }
    format!("// {skipped}")
}

fn function(function: &Function) -> Lines {
    let receiver = function.receiver.iter().map(|receiver| match receiver.form {
        ReceiverForm::Shared => "&self".to_owned(),
        ReceiverForm::Exclusive => "&mut self".to_owned(),
        ReceiverForm::Raw => "this: *mut Self".to_owned(),
    });
    let parameters =
        function.parameters.iter().map(|one| format!("{}: {}", one.name, one.value.rust));
    let parameters = receiver.chain(parameters).collect::<Vec<_>>().join(", ");
    let result = arrow(&function.result.rust, function.throws);
    let safety = if function.is_safe { "safe " } else { "" };
    let declaration = format!(
        "{}{safety}fn {}({parameters}){result};",
        visibility(function.is_public),
        function.name
    );
    let options = role_options(&function.role).text("shim", function.shim.as_deref());
    [function_docs(function), options.attribute(), vec![declaration]].concat()
}

fn visibility(is_public: bool) -> &'static str {
    if is_public { "pub " } else { "" }
}
