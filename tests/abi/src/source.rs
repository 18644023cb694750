//! The C++ text of a class model.

use vtabula_abi::{Access, Class, ClassId, Field, Method, Primitive, Special, Type};

/// Goes before any [`definitions`] that have opaque fields.
pub const PRELUDE: &str = "\
template <class T, int N> using Pod = T[N];
template <class T, int N> struct NonPod { NonPod(); T elements[N]; };
";

/// Defines each class, in order. Member functions are only declared.
pub fn definitions(classes: &[Class]) -> String {
    classes.iter().map(|class| definition(classes, class, false)).collect()
}

/// The same with every function inline, so that any file that constructs a class emits its tables.
pub(crate) fn inline_definitions(classes: &[Class]) -> String {
    classes.iter().map(|class| definition(classes, class, true)).collect()
}

/// Whether any of the classes has a table.
pub(crate) fn is_dynamic(classes: &[Class]) -> bool {
    classes.iter().any(|class| {
        class.bases.iter().any(|base| base.is_virtual)
            || class.methods.iter().any(|method| method.is_virtual)
    })
}

fn definition(classes: &[Class], class: &Class, is_inline: bool) -> String {
    let name = &class.name;
    let bases = class.bases.iter().map(|base| {
        let shared = when(base.is_virtual, "virtual ");
        format!("{} {shared}::{}", access(base.access), classes[base.class].name)
    });
    let mut text = format!(
        "{} {}{}{name}{}{}{} {{\n",
        if class.is_union { "union" } else { "struct" },
        attributes(class.align, class.is_packed, class.is_gnu_aligned),
        when(class.empty_bases, "__declspec(empty_bases) "),
        when(class.is_final, " final"),
        when(!class.bases.is_empty(), " : "),
        bases.collect::<Vec<_>>().join(", "),
    );
    let methods = class.methods.iter().map(|method| declaration(classes, class, method, is_inline));
    let initialized = class.fields.iter().position(takes_initializer);
    let fields = class.fields.iter().enumerate().map(|(index, field)| {
        let is_initialized = class.special.has_member_initializers && initialized == Some(index);
        format!("{}{}", member(classes, field), when(is_initialized, " = 0"))
    });
    text.extend(
        methods
            .chain(special_members(class, is_inline))
            .chain(fields)
            .map(|line| format!("  {line};\n")),
    );
    match class.pack {
        Some(pack) => format!("#pragma pack(push, {pack})\n{text}}};\n#pragma pack(pop)\n"),
        None => text + "};\n",
    }
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn access(access: Access) -> &'static str {
    match access {
        Access::Public => "public",
        Access::Protected => "protected",
        Access::Private => "private",
    }
}

fn attributes(align: Option<u64>, is_packed: bool, is_gnu: bool) -> String {
    let align = match align {
        Some(align) if !is_gnu => format!("alignas({align}) "),
        Some(align) => format!("__attribute__((aligned({align}))) "),
        None => String::new(),
    };
    align + when(is_packed, "__attribute__((packed)) ")
}

fn special_members(class: &Class, is_inline: bool) -> impl Iterator<Item = String> {
    let (name, special) = (&class.name, class.special);
    let body = when(is_inline && special.default_constructor == Special::Provided, " {}");
    let members = [
        (special.default_constructor, format!("{name}(){body}"), "default"),
        (special.copy_constructor, format!("{name}(const {name} &)"), "default"),
        (special.other_constructors, format!("{name}(int)"), "delete"),
        (special.assignment, format!("{name} &operator=(const {name} &)"), "default"),
        (special.destructor, format!("~{name}()"), "default"),
    ];
    members.into_iter().filter_map(move |(how, declaration, keyword)| match how {
        Special::Implicit => None,
        Special::Defaulted => Some(format!("{declaration} = {keyword}")),
        Special::Provided => Some(format!("{}{declaration}", when(is_inline, "inline "))),
    })
}

/// A function's result, name and parameters, with `scope` before the name.
pub fn declarator(classes: &[Class], class: &Class, method: &Method, scope: &str) -> String {
    let Method { name, signature, .. } = method;
    match method.returns {
        _ if method.is_destructor() => format!("{scope}~{}()", class.name),
        Some(result) => format!("::{} *{scope}{name}{signature}", classes[result].name),
        None => format!("void {scope}{name}{signature}"),
    }
}

fn declaration(classes: &[Class], class: &Class, method: &Method, is_inline: bool) -> String {
    if method.signature.is_empty() {
        return format!("using ::{}::{}", classes[class.bases[0].class].name, method.name);
    }
    [
        when(is_inline, "inline "),
        when(method.is_virtual, "virtual "),
        &declarator(classes, class, method, ""),
        when(method.is_final, " final"),
        when(method.is_pure, " = 0"),
        when(method.is_deleted, " = delete"),
    ]
    .concat()
}

/// Whether ` = 0` can follow the field.
pub(crate) fn takes_initializer(field: &Field) -> bool {
    field.bit_width.is_none()
        && matches!(field.ty, Type::Primitive(ty) if ty != Primitive::Reference)
}

fn member(classes: &[Class], field: &Field) -> String {
    let (mut ty, mut suffix) = (&field.ty, String::new());
    while let Type::Array(element, length) = ty {
        suffix += &format!("[{length}]");
        ty = element;
    }
    if let Some(width) = field.bit_width {
        suffix += &format!(" : {width}");
    }
    format!(
        "{}: {}{}{} {}{suffix}",
        access(field.access),
        when(field.no_unique_address, "[[no_unique_address]] "),
        attributes(
            field.align,
            field.is_packed,
            field.bit_width.is_some() || field.align < Some(32)
        ),
        element(classes, ty),
        field.name,
    )
}

fn element(classes: &[Class], ty: &Type) -> String {
    match *ty {
        Type::Primitive(ty) => primitive(ty).to_owned(),
        Type::Class(ClassId(id)) => format!("::{}", classes[id].name),
        Type::Opaque { size, align, is_pod } => {
            let unit = ["char", "short", "int"][align.ilog2() as usize];
            format!("{}<{unit}, {}>", if is_pod { "Pod" } else { "NonPod" }, size / align)
        }
        Type::Array(..) => element(classes, ty.elements().0),
    }
}

/// How C++ spells the type.
pub fn primitive(ty: Primitive) -> &'static str {
    match ty {
        Primitive::Bool => "bool",
        Primitive::Char => "char",
        Primitive::Short => "short",
        Primitive::Int => "int",
        Primitive::Long => "long",
        Primitive::LongLong => "long long",
        Primitive::Int128 => "__int128",
        Primitive::WChar => "wchar_t",
        Primitive::Float => "float",
        Primitive::Double => "double",
        Primitive::LongDouble => "long double",
        Primitive::Pointer => "void *",
        Primitive::Reference => "int &",
        other => panic!("the tests cannot spell {other:?}"),
    }
}
