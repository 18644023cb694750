//! Prints the support file.

use std::collections::BTreeSet;

use vtabula_abi::Extent;

use super::shim::{allocator, shim};
use super::{library_name, notice};
use crate::plan::Plan;
use crate::plan::spelling::{CppType, Declarator};
use crate::plan::support::{Check, ExceptionTable, Key, Piece, Question, SelfTest};
use crate::read::facts::RecordId;
use crate::read::request::Library;
use crate::text::cpp_string;

const WARNINGS: &str = r#"#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#endif
#ifdef __clang__
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif"#;

/// Whole lines of C++, with the key of the piece that they belong to.
pub struct Passage {
    pub key: Option<Key>,
    pub text: String,
}

/// C++ in passages, so that an error can be traced to its piece.
#[derive(Default)]
pub struct Listing(pub Vec<Passage>);

impl Listing {
    fn line(&mut self, key: Option<Key>, code: &str) {
        self.0.push(Passage { key, text: format!("{code}\n") });
    }

    fn paragraph(&mut self, key: Option<Key>, code: &str) {
        self.line(key, &format!("\n{code}"));
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|passage| passage.text.as_str()).collect()
    }
}

/// The support file. `includes` are the lines that include the headers.
pub fn print(plan: &Plan, includes: &str, prefix: &str) -> Listing {
    let support = &plan.support;
    let mut listing = Listing::default();
    listing.line(None, &head(plan, includes));
    listing.paragraph(None, &format!("namespace vtabula_{prefix} {{"));
    listing.paragraph(None, include_str!("prelude.cpp").trim_end());
    if support.exceptions.is_some() {
        listing.paragraph(None, include_str!("exceptions.cpp").trim_end());
    }
    for (key, one) in &support.pieces {
        listing.paragraph(key.clone(), &piece(one));
    }
    if let Some(test) = &support.self_test {
        self_test(test, &mut listing);
    }
    if let Some(table) = &support.exceptions {
        exception_table(table, &mut listing);
    }
    listing.paragraph(None, &format!("}}  // namespace vtabula_{prefix}"));
    listing
}

/// The plan's questions, which follow the support file when clang checks it.
pub fn questions(plan: &Plan, prefix: &str) -> Listing {
    let mut listing = Listing::default();
    listing.line(None, &format!("using namespace vtabula_{prefix};"));
    for question in &plan.support.questions {
        let claim = match question {
            Question::PassesInRegisters(class, is_so) => {
                format!("__can_pass_in_regs({class}) == {is_so}")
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

fn piece(piece: &Piece) -> String {
    match piece {
        Piece::Opener { name, outer, inner } => {
            format!("struct {name} : {outer} {{ using Opened = {inner}; }};")
        }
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
        Piece::Derived { name, base, pure } => format!(
            "struct {name} : {base} {{\n  template <class... Arguments>\n  \
             {name}(Arguments&&... all) : vtabula_same<{base}>(static_cast<Arguments&&>(all)...) {{}}\n\
             {}}};\nstatic_assert(sizeof({name}) == sizeof({base}), \"it adds no data\");",
            pure.iter().map(stopping_override).collect::<String>()
        ),
        Piece::FunctionKey { name, class, function } => format!(
            "struct {name} : {class} {{\n  static {} get() {{ return &{name}::{}; }}\n}};",
            pointer_to(function, class),
            function.name
        ),
        Piece::DataKey { name, class, member } => {
            format!("struct {name} : {class} {{ using {class}::{member}; }};")
        }
        Piece::Allocator { symbol, operator, body } => allocator(symbol, *operator, body),
    }
}

fn stopping_override(function: &Declarator) -> String {
    let Declarator { name, result, full_name, .. } = function;
    let start = if function.is_conversion {
        format!("operator {result}")
    } else {
        format!("{result} ({name})")
    };
    let message = cpp_string(&format!("pure virtual function called: {full_name}"));
    format!("  {start}{} noexcept override {{ vtabula_stop({message}); }}\n", parameters(function))
}

/// A function's parameter list and qualifiers: `(int) const`.
fn parameters(function: &Declarator) -> String {
    let mut all: Vec<_> = function.parameters.iter().map(CppType::to_string).collect();
    if function.is_variadic {
        all.push("...".to_owned());
    }
    format!("({}){}", all.join(", "), function.qualifiers)
}

/// The type of a pointer to a member function. GCC would lose a `&` qualifier through an alias.
fn pointer_to(function: &Declarator, class: &CppType) -> String {
    let scope = if function.is_static { String::new() } else { format!("{class}::") };
    format!("vtabula_same<{} ({scope}*){}>", function.result, parameters(function))
}

fn self_test(test: &SelfTest, listing: &mut Listing) {
    listing.paragraph(None, &format!("extern \"C\" const char* {}() noexcept {{", test.symbol));
    for check in &test.checks {
        let (what, is_wrong) = match check {
            Check::Slot { class, function, slot } => {
                let pointer = format!(
                    "static_cast<{}>(&{class}::{})",
                    pointer_to(function, class),
                    function.name
                );
                (function.full_name.clone(), format!("vtabula_slot_of({pointer}) != {slot}"))
            }
            Check::VirtualBase { class, base, entry } => (
                format!("{class} : {base}"),
                format!("!vtabula_is_base_found_at<{class}, {base}>({entry})"),
            ),
        };
        listing.line(
            Some(Key::Check(check.clone())),
            &format!("  if ({is_wrong}) return {};", cpp_string(&what)),
        );
    }
    listing.line(None, "  return nullptr;\n}");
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
