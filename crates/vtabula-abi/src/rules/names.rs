//! The names that the macro derives from a declaration, which a generated one must leave free.

use crate::{Abi, Primitive};

/// Added to a class's name, it names the trait that a subclass implements.
pub const TRAIT_SUFFIX: &str = "Impl";

/// Added to the name of a function that returns a class, it names the form that builds in place.
pub const IN_PLACE_SUFFIX: &str = "_in_place";

/// The destructor.
pub const DESTRUCTOR: &str = "drop";

/// The function that makes an object of a subclass.
pub const SUBCLASS: &str = "subclass";

/// As [`SUBCLASS`], for constructors that throw.
pub const TRY_SUBCLASS: &str = "try_subclass";

/// As [`SUBCLASS`], for an object that lives for one scope.
pub const SUBCLASS_SCOPED: &str = "subclass_scoped";

/// As [`SUBCLASS_SCOPED`], for constructors that throw.
pub const TRY_SUBCLASS_SCOPED: &str = "try_subclass_scoped";

/// Added to the name of a function that takes a closure, it names the form whose closure may borrow.
pub const SCOPED_SUFFIX: &str = "_scoped";

/// The method of a `Super` that gives the object itself. A class may have a method of this name too.
pub const THIS: &str = "this";

/// The methods to which the macro gives a meaning in every class.
pub const RESERVED_METHODS: [&str; 5] =
    [DESTRUCTOR, SUBCLASS, TRY_SUBCLASS, SUBCLASS_SCOPED, TRY_SUBCLASS_SCOPED];

/// The C++ type that has the layout of the Rust type of that name, such as `u8` or `c_long`.
pub fn primitive(name: &str) -> Option<Primitive> {
    Some(match name {
        "bool" => Primitive::Bool,
        "i8" | "u8" | "c_char" | "c_schar" | "c_uchar" => Primitive::Char,
        "i16" | "u16" | "c_short" | "c_ushort" => Primitive::Short,
        "i32" | "u32" | "c_int" | "c_uint" => Primitive::Int,
        "c_long" | "c_ulong" => Primitive::Long,
        "i64" | "u64" | "c_longlong" | "c_ulonglong" => Primitive::LongLong,
        "i128" | "u128" => Primitive::Int128,
        "isize" | "usize" => Primitive::Pointer,
        "f32" | "c_float" => Primitive::Float,
        "f64" | "c_double" => Primitive::Double,
        _ => return None,
    })
}

/// Where a word starts after capitals, as `Node` does in `XMLNode`.
#[derive(Clone, Copy, PartialEq)]
enum AfterAcronym {
    Split,
    Join,
}

/// `name` with an underscore before each capital that starts a later word.
fn separate_words(name: &str, after_acronym: AfterAcronym) -> String {
    let (mut separated, mut previous) = (String::new(), '_');
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let ends_acronym = after_acronym == AfterAcronym::Split
            && letters.peek().is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (previous.is_lowercase() || ends_acronym) {
            separated.push('_');
        }
        separated.push(letter);
        previous = letter;
    }
    separated
}

/// The words of a name in any style. Only ASCII letters and digits count.
///
/// ```
/// assert_eq!(vtabula_abi::rules::names::words("XMLNode_id"), ["XML", "Node", "id"]);
/// ```
pub fn words(name: &str) -> Vec<String> {
    let separated = separate_words(name, AfterAcronym::Split);
    let words = separated.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The [`words`] in lower case, joined by underscores. It may be a keyword or start with a digit.
///
/// ```
/// assert_eq!(vtabula_abi::rules::names::snake_case("FirstXMLChild"), "first_xml_child");
/// ```
pub fn snake_case(name: &str) -> String {
    words(name).join("_").to_ascii_lowercase()
}

/// The name in a subclass's trait of a method of `class`, where another method has taken its own.
///
/// ```
/// use vtabula_abi::rules::names::method_of_class;
///
/// assert_eq!(method_of_class("get", "FuelGauge"), "get_fuel_gauge");
/// assert_eq!(method_of_class("get", "IGauge"), "get_igauge");
/// ```
pub fn method_of_class(method: &str, class: &str) -> String {
    format!("{method}_{}", separate_words(class, AfterAcronym::Join).to_lowercase())
}

/// The name by which RTTI knows the class whose qualified name is `name`. Under MSVC it lacks the
/// `.?AV` or `.?AU` that tells a class from a struct. `None` if `name` has template arguments.
///
/// ```
/// use vtabula_abi::{Abi, rules::names::rtti_name};
///
/// assert_eq!(rtti_name("zoo::Dog", Abi::Itanium).unwrap(), "N3zoo3DogE");
/// assert_eq!(rtti_name("zoo::Dog", Abi::Msvc).unwrap(), "Dog@zoo@@");
/// assert_eq!(rtti_name("Box<int>", Abi::Itanium), None);
/// ```
pub fn rtti_name(name: &str, abi: Abi) -> Option<String> {
    let path: Vec<&str> = name.trim_start_matches("::").split("::").collect();
    let is_identifier = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    path.iter().all(is_identifier).then(|| match abi {
        Abi::Itanium => mangle_for_itanium(&path),
        Abi::Msvc => mangle_for_msvc(&path),
    })
}

fn mangle_for_itanium(path: &[&str]) -> String {
    let (prefix, rest) = match path {
        ["std", rest @ ..] if !rest.is_empty() => ("St", rest),
        _ => ("", path),
    };
    let counted: String = rest.iter().map(|name| format!("{}{name}", name.len())).collect();
    if rest.len() == 1 { format!("{prefix}{counted}") } else { format!("N{prefix}{counted}E") }
}

/// Innermost first. One of the first ten names that comes again is written as its number.
fn mangle_for_msvc(path: &[&str]) -> String {
    let (mut mangled, mut seen) = (String::new(), Vec::new());
    for name in path.iter().rev() {
        if let Some(index) = seen.iter().take(10).position(|earlier| *earlier == name) {
            mangled += &index.to_string();
        } else {
            seen.push(name);
            mangled += &format!("{name}@");
        }
    }
    mangled + "@"
}
