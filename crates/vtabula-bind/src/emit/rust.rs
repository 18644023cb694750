//! Prints the `#[cpp]` module, in the syntax of `docs/cpp-reference.md`.

use std::fmt;
use std::path::Path;

use vtabula_abi::Extent;
use vtabula_abi::rules::calls::Convention;

use super::{helpers, notice, report, traits};
use crate::plan::model::{
    Allocation, Class, Constant, Docs, Doubt, Enum, Field, Function, Integer, Item, Literal,
    Member, Module, Number, ReceiverForm, Role, RuntimeContainer, Struct, Structure, Ty, Unbound,
    Virtual,
};
use crate::plan::spelling::convention_name;
use crate::read::facts::{Copier, Name};
use crate::text::{doc_lines, printable};

/// C++ decides the names and signatures, so Rust's conventions for them do not apply.
const ALLOWED: &str = "#[allow(dead_code, missing_docs, nonstandard_style, unused_imports)]
#[allow(clippy::all, clippy::pedantic, rustdoc::all)]";
const IMPORTS: &str = "use ::core::ffi::{c_char, c_void};
use ::core::ptr::NonNull;
use ::vtabula::cpp::{Own, UniquePtr};";
const CHANGING: &str = "It is not `const` in C++, and nothing uses a pointer into it afterwards.";

type Lines = Vec<String>;

pub fn print(module: &Module) -> String {
    let options = Options::default()
        .text("target", Some(module.target.triple()))
        .text("exceptions", module.exceptions.as_deref());
    let items = paragraphs([lines(IMPORTS)].into_iter().chain(module.items.iter().map(item)));
    let body = block(&format!("pub unsafe mod {}", module.name), items).join("\n");
    format!("{}\n{ALLOWED}\n#[::vtabula::cpp({})]\n{body}\n", notice(module), options.0.join(", "))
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
    let mut previous = None;
    for one in members {
        match (previous.replace(one), one, groups.last_mut()) {
            // The reason for a placeholder stands right above it.
            (Some(Member::Unbound(_)), Member::Placeholder { .. }, Some(reason)) => {
                reason.extend(member(one))
            }
            _ => groups.push(member(one)),
        }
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
        Member::Obstacle(name) => vec![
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

fn function_docs(function: &Function) -> Lines {
    let doubt = function.doubt.as_ref().map(|doubt| match doubt {
        Doubt::Steady(name) => format!(
            "C++ may change what it lends to an override. If it does not, annotate {} `steady()`.",
            code(name)
        ),
        Doubt::OwnPromise(name) => format!(
            "The class's `safe()` does not cover it. If no call can go wrong, annotate {} `safe()`.",
            code(name)
        ),
    });
    let doubt = doubt.map(|doubt| lines(&format!("\n# Safety\n{doubt}"))).unwrap_or_default();
    // The name of a constructor or destructor is that of its class.
    let is_named = matches!(function.role, Role::Ordinary | Role::Virtual(_));
    let origin = function.origin.as_ref().filter(|_| is_named);
    let alias = origin.map(|origin| alias(origin, &function.name)).unwrap_or_default();
    [docs(&function.docs), doc_comments(doubt), alias].concat()
}

/// Lets an editor find the item `name` by its name in C++.
fn alias(origin: &Name, name: &str) -> Lines {
    let own = &origin.own;
    let is_allowed =
        |c: char| c == ' ' || !(c.is_whitespace() || c.is_control() || "\"'".contains(c));
    if own.is_empty() || own == name || own.starts_with('(') || !own.chars().all(is_allowed) {
        return Vec::new();
    }
    vec![format!("#[doc(alias = {own:?})]")]
}

fn role_options(role: &Role) -> Options {
    let options = Options::default();
    match *role {
        Role::Ordinary => options,
        Role::Virtual(ref role) => virtual_options(role),
        Role::Dispatching => options.flag("dispatches", true),
        Role::Closure(ref symbol) => options.text("closure", Some(symbol)),
        Role::Range(ref symbol) => options.text("range", Some(symbol)),
        Role::Constructor { is_implicit } => {
            options.flag("constructor", true).flag("implicit", is_implicit)
        }
        Role::Copier { copier, is_implicit } => options
            .flag("copy", copier == Copier::Copy)
            .flag("move", copier == Copier::Move)
            .flag("implicit", is_implicit),
        Role::Destructor { is_virtual, is_pure, is_protected, is_implicit } => options
            .flag("virtual", is_virtual)
            .flag("pure", is_pure)
            .flag("protected", is_protected)
            .flag("implicit", is_implicit),
    }
}

fn virtual_options(role: &Virtual) -> Options {
    let other = (role.convention == Convention::Other).then_some("other");
    Options::default()
        .flag("virtual", !role.overrides && !role.is_pure)
        .flag("override", role.overrides)
        .flag("pure", role.is_pure)
        .flag("final", role.is_final)
        .flag("const", role.is_const)
        .text("name", role.cpp_name.as_deref())
        .text("convention", convention_name(role.convention).or(other))
        .text("bridge", role.bridge.as_deref())
}

/// The contents of a `#[cpp(..)]`.
#[derive(Default)]
struct Options(Vec<String>);

impl Options {
    fn flag(mut self, name: &str, is_set: bool) -> Self {
        if is_set {
            self.0.push(name.to_owned());
        }
        self
    }

    fn text(mut self, name: &str, value: Option<&str>) -> Self {
        self.0.extend(value.map(|value| format!("{name} = {value:?}")));
        self
    }

    fn number(mut self, name: &str, value: Option<u64>) -> Self {
        self.0.extend(value.map(|value| format!("{name} = {value}")));
        self
    }

    fn extent(self, extent: Extent) -> Self {
        self.number("size", Some(extent.size)).number("align", Some(extent.align))
    }

    fn attribute(&self) -> Lines {
        if self.0.is_empty() { Vec::new() } else { vec![format!("#[cpp({})]", self.0.join(", "))] }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool => f.write_str("bool"),
            Self::CChar => f.write_str("c_char"),
            Self::CVoid => f.write_str("c_void"),
            Self::Integer(integer) => integer.fmt(f),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::SelfType => f.write_str("Self"),
            Self::VaList => f.write_str("VaList"),
            Self::Declared(name) | Self::Existing(name) => f.write_str(name),
            Self::Plain(path) => write!(f, "Plain<{path}>"),
            Self::Aggregate(path) => write!(f, "Aggregate<{path}>"),
            Self::NonAggregate(path) => write!(f, "NonAggregate<{path}>"),
            Self::ExistingEnum(path, integer) => write!(f, "Enum<{path}, {integer}>"),
            Self::Own(class) => write!(f, "Own<{class}>"),
            Self::UniquePtr(class) => write!(f, "UniquePtr<{class}>"),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Pointer { to, is_const: true } => write!(f, "*const {to}"),
            Self::Pointer { to, is_const: false } => write!(f, "*mut {to}"),
            Self::NonNull(to) => write!(f, "NonNull<{to}>"),
            Self::Reference(to) => write!(f, "&{to}"),
            Self::MutableReference(to) => write!(f, "&mut {to}"),
            Self::StaticReference(to) => write!(f, "&'static {to}"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Function { parameters, result } => {
                write!(f, "unsafe extern \"C\" fn({}){}", list(parameters), arrow(result, false))
            }
            Self::Closure { parameters, result, throws } => {
                write!(f, "fn({}){}", list(parameters), arrow(result, *throws))
            }
            Self::Iterator(item) => write!(f, "impl Iterator<Item = {item}>"),
            Self::Pair(both) => write!(f, "({})", list(&both[..])),
        }
    }
}

fn list(types: &[Ty]) -> String {
    types.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_signed { 'i' } else { 'u' };
        match self.bits {
            Some(bits) => write!(f, "{sign}{bits}"),
            None => write!(f, "{sign}size"),
        }
    }
}

fn number(bits: i128, ty: Integer) -> String {
    if ty.is_signed { bits.to_string() } else { bits.cast_unsigned().to_string() }
}

fn literal(value: Number, ty: &Ty) -> String {
    match (value, ty) {
        (Number::Float(bits), Ty::F32) => format!("{:?}", f64::from_bits(bits) as f32),
        (Number::Float(bits), _) => format!("{:?}", f64::from_bits(bits)),
        (Number::Integer(number), Ty::Bool) => (number != 0).to_string(),
        (Number::Integer(number), Ty::CChar) => format!("{}u8 as c_char", number as u8),
        (Number::Integer(number), Ty::Declared(list)) => format!("{list}({number})"),
        (Number::Integer(number), _) => number.to_string(),
    }
}

fn arrow(result: &Ty, throws: bool) -> String {
    match result {
        _ if throws => format!(" -> Result<{result}>"),
        Ty::Unit => String::new(),
        _ => format!(" -> {result}"),
    }
}

fn visibility(is_public: bool) -> &'static str {
    if is_public { "pub " } else { "" }
}

fn docs(docs: &Docs) -> Lines {
    doc_comments(match docs {
        Docs::None => Vec::new(),
        Docs::Hidden => return lines("#[doc(hidden)]"),
        Docs::Comment(comment) => doc_lines(comment),
        Docs::Declaration { comment, cpp } => paragraphs([doc_lines(comment), vec![cpp_line(cpp)]]),
        Docs::Text(text) => lines(text),
        Docs::Changing(text) => lines(&format!("{text}\n\n# Safety\n{CHANGING}")),
        Docs::WithDefaults { function, is_member } => {
            let scope = if *is_member { "Self::" } else { "" };
            vec![format!("As [`{function}`]({scope}{function}), with the default arguments.")]
        }
    })
}

fn cpp_line(cpp: &str) -> String {
    format!("C++: {}", code(cpp))
}

fn code(cpp: &str) -> String {
    format!("`{}`", printable(cpp).replace('`', "'"))
}

fn doc_comments(markdown: Lines) -> Lines {
    markdown.iter().map(|line| format!("/// {line}").trim_end().to_owned()).collect()
}

fn lines(text: &str) -> Lines {
    text.lines().map(str::to_owned).collect()
}

/// `head { lines }`, with the lines indented.
fn block(head: &str, lines: Lines) -> Lines {
    let indent = |line: String| if line.is_empty() { line } else { format!("    {line}") };
    let mut block = vec![format!("{head} {{")];
    block.extend(lines.into_iter().map(indent).chain(["}".to_owned()]));
    block
}

/// Groups of lines, with a blank line between each two.
fn paragraphs(groups: impl IntoIterator<Item = Lines>) -> Lines {
    let groups: Vec<_> = groups.into_iter().filter(|group| !group.is_empty()).collect();
    groups.join(&String::new())
}
