//! Prints the support file.

use std::collections::BTreeSet;

use vtabula_abi::{Abi, Extent};

use super::checks::{checks, self_test};
use super::declarator::{function_type, override_head, pointer_to};
use super::listing::Listing;
use super::shim::{allocator, shim};
use super::{library_name, notice};
use crate::plan::Plan;
use crate::plan::spelling::{AccessPath, Alias, Declarator};
use crate::plan::support::{ExceptionTable, Key, Piece, Question};
use crate::read::facts::RecordId;
use crate::read::request::Library;
use crate::text::cpp_string;

const WARNINGS: &str = r#"#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#pragma GCC diagnostic ignored "-Wnon-virtual-dtor"
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wcast-function-type"
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Winvalid-offsetof"
#pragma clang diagnostic ignored "-Wmismatched-tags"
#pragma clang diagnostic ignored "-Wundefined-internal"
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif"#;

/// The support file. `includes` are the lines that include the headers.
pub fn print(plan: &Plan, includes: &str, prefix: &str) -> Listing {
    let support = &plan.support;
    let mut listing = Listing::default();
    listing.line(None, &head(plan, includes));
    let uses_calls = |(_, piece): &(_, Piece)| {
        matches!(piece, Piece::Bridge { .. } | Piece::Closure { .. } | Piece::Range { .. })
    };
    if support.pieces.iter().any(uses_calls) {
        listing.paragraph(None, vtabula_abi::support::CALLS.trim_end());
    }
    if support.pieces.iter().any(|(_, piece)| matches!(piece, Piece::Container { .. })) {
        listing.paragraph(None, vtabula_abi::support::STANDARD.trim_end());
    }
    listing.paragraph(None, &format!("namespace vtabula_{prefix} {{"));
    listing.paragraph(None, include_str!("prelude.cpp").trim_end());
    let abi = plan.module.target.abi();
    let for_abi =
        if abi == Abi::Msvc { include_str!("msvc.cpp") } else { include_str!("itanium.cpp") };
    listing.paragraph(None, for_abi.trim_end());
    if support.exceptions.is_some() {
        listing.paragraph(None, include_str!("exceptions.cpp").trim_end());
    }
    for one in &support.aliases {
        listing.paragraph(Some(Key::Name(one.name.clone())), &alias(one));
    }
    for (key, one) in &support.pieces {
        listing.paragraph(key.clone(), &piece(one));
    }
    checks(&support.checks, plan.module.target, &format!("vtabula_{prefix}"), &mut listing);
    self_test(&support.self_test, &mut listing);
    if let Some(table) = &support.exceptions {
        exception_table(table, &mut listing);
    }
    listing.paragraph(None, &format!("}}  // namespace vtabula_{prefix}"));
    listing
}

/// What precedes the support file when clang checks it. A check that fails must not be taken for
/// one that cannot be worded, and left out.
pub fn draft_head() -> Listing {
    let mut listing = Listing::default();
    listing.line(None, "#define VTABULA_DRAFT");
    listing
}

/// The plan's questions, which follow the support file when clang checks it.
pub fn questions(plan: &Plan, prefix: &str) -> Listing {
    let mut listing = Listing::default();
    listing.line(None, &format!("using namespace vtabula_{prefix};"));
    for question in &plan.support.questions {
        let claim = match question {
            Question::PassesInRegisters(class, is_expected) => {
                format!("__can_pass_in_regs({class}) == {is_expected}")
            }
            Question::BuildsWithoutThrowing(class, from) => {
                format!("__is_nothrow_constructible({class}, {from})")
            }
        };
        listing
            .line(Some(Key::Question(question.clone())), &format!("static_assert({claim}, \"\");"));
    }
    listing
}

/// The name of a function whose symbol shows how `class` is mangled.
pub fn mangling_probe(class: RecordId) -> String {
    format!("vtabula_mangled{}", class.0)
}

/// Declares a [`mangling_probe`] for each class that the plan asks about.
pub fn mangling_probes(plan: &Plan) -> String {
    let classes = plan.support.manglings.iter();
    classes.map(|(class, cpp)| format!("void {}({cpp}*);\n", mangling_probe(*class))).collect()
}

fn head(plan: &Plan, includes: &str) -> String {
    let mut standard = BTreeSet::from(["cstddef", "cstdio", "cstdlib", "new"]);
    let mut abi = "";
    if plan.support.exceptions.is_some() {
        standard.extend(["cstring", "exception", "stdexcept", "typeinfo"]);
        abi = "#ifndef _MSC_VER\n#include <cxxabi.h>\n#endif\n";
    }
    let standard: String = standard.iter().map(|name| format!("#include <{name}>\n")).collect();
    let (notice, library) = (notice(&plan.module), library_name(plan.module.library));
    let mark = match plan.module.library {
        Library::Libcxx => "_LIBCPP_VERSION",
        Library::Libstdcxx => "__GLIBCXX__",
        Library::Other => "__cplusplus",
    };
    let guard = format!(
        "#ifndef {mark}\n#error \"the Rust declarations were generated for {library}\"\n#endif"
    );
    format!("{notice}\n{includes}\n{standard}{abi}\n{guard}\n{WARNINGS}")
}

fn alias(alias: &Alias) -> String {
    let Alias { name, target, access_path } = alias;
    match access_path {
        AccessPath::Direct => format!("using {name} = {target};"),
        AccessPath::DerivedClass(outer) => {
            format!(
                "struct {name}_heir : {outer} {{ using Type = {target}; }};\nusing {name} = {name}_heir::Type;"
            )
        }
        AccessPath::Instantiation => format!("VTABULA_REVEAL({name}, {target});"),
    }
}

fn piece(piece: &Piece) -> String {
    match piece {
        Piece::Layout { alias, class, extent: Extent { size, align }, offsets } => {
            let offsets = offsets.iter().map(|(field, offset)| {
                format!("\nVTABULA_ASSERT(offsetof({alias}, {field}) == {offset});")
            });
            format!(
                "using {alias} = {class};\nVTABULA_ASSERT(sizeof({alias}) == {size} && alignof({alias}) == {align});{}",
                offsets.collect::<String>()
            )
        }
        Piece::Shim { symbol, function, call } => shim(symbol, function, call),
        Piece::Bridge { symbol, function } => {
            format!(
                "VTABULA_BRIDGE({symbol}, {}, {});",
                function.convention,
                function_type(function)
            )
        }
        Piece::Closure { symbol, class, function } => format!(
            "using {symbol}_class = {class};\nVTABULA_CLOSURE({symbol}, {symbol}_class, {});",
            function_type(function)
        ),
        Piece::Container { symbol, class, is_string: true } => {
            format!("VTABULA_STRING({symbol}, {class});")
        }
        Piece::Container { symbol, class, .. } => format!("VTABULA_VECTOR({symbol}, {class});"),
        Piece::Range { symbol, range, item } => {
            let item =
                item.as_ref().map_or("vtabula_1::key_and_value".to_owned(), ToString::to_string);
            format!("VTABULA_RANGE({symbol}, {item}({range}));")
        }
        Piece::Derived { name, base, pure } => format!(
            "struct {name} : {base} {{\n  template <class... Arguments>\n  \
             {name}(Arguments&&... all) : vtabula_same<{base}>(static_cast<Arguments&&>(all)...) {{}}\n\
             {}}};\nstatic_assert(sizeof({name}) == sizeof({base}), \"it adds no data\");",
            pure.iter().map(stopping_override).collect::<String>()
        ),
        Piece::ProtectedFunction { name, class, function } => {
            let (pointer, member) = (pointer_to(function, class), &function.name);
            // The derived class's implicit assignment would hide the base's.
            let using = if member == "operator=" {
                format!("  using {class}::operator=;\n")
            } else {
                String::new()
            };
            format!(
                "struct {name} : {class} {{\n{using}  static {pointer} get() {{ return &{name}::{member}; }}\n}};"
            )
        }
        Piece::ProtectedData { name, class, member } => {
            format!("struct {name} : {class} {{ using {class}::{member}; }};")
        }
        Piece::Allocator { symbol, operator, body } => allocator(symbol, *operator, body),
    }
}

fn stopping_override(function: &Declarator) -> String {
    let message = cpp_string(&format!("pure virtual function called: {}", function.full_name));
    format!("  {} {{ vtabula_stop({message}); }}\n", override_head(function))
}

fn exception_table(table: &ExceptionTable, listing: &mut Listing) {
    listing.paragraph(None, "inline const void* vtabula_cast(void* handle, const char* name) {");
    for cast in &table.casts {
        let code = format!(
            "  if (!std::strcmp(name, {}))\n    if (const void* object = vtabula_caught_as<{}>(handle)) return object;",
            cpp_string(&cast.name),
            cast.class
        );
        listing.line(Some(Key::Cast(cast.clone())), &code);
    }
    listing.line(None, "  return nullptr;\n}");
    let members = "vtabula_attempt, vtabula_create, vtabula_rethrow, vtabula_release, vtabula_cast";
    listing.paragraph(
        None,
        &format!("extern \"C\" const vtabula_exceptions {} = {{\n  {members}}};", table.symbol),
    );
}
