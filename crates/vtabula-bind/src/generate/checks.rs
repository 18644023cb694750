//! Has the C++ compiler confirm what the declarations assume: sizes and offsets when it compiles
//! the support file, and slots and virtual bases in a self-test.

use vtabula_abi::{Abi, Member};

use super::Generator;
use super::classify::Convention;
use super::function::{Function, paragraphs};
use super::lookup::full_name;
use super::members::Owner;
use super::names::scopes;
use super::types::Value;
use crate::clang::{Access, Kind, Shape, Type};
use crate::text::cpp_string;

const SELF_TEST: &str = r#"/// Checks vtable slots and virtual bases against the compiler that built the support file.
///
/// # Errors
/// With the first function or base on which they disagree.
pub fn self_test() -> ::core::result::Result<(), &'static ::core::ffi::CStr> {
    let fault = first_layout_fault();
    // SAFETY: the support file returns null or a string literal.
    if fault.is_null() { Ok(()) } else { Err(unsafe { ::core::ffi::CStr::from_ptr(fault) }) }
}"#;

impl<'u> Generator<'_, 'u> {
    /// A class that C++ cannot name, being private or anonymous, goes without.
    pub fn assert_layout(&mut self, owner: &Owner<'u>, class: Type<'u>) {
        let (size, align) = (class.size().unwrap_or(0), class.align().unwrap_or(0));
        let (alias, cpp) = (&owner.symbol, &owner.cpp);
        let mut code = format!(
            "using {alias} = {cpp};\nVTABULA_ASSERT(sizeof({alias}) == {size} && alignof({alias}) == {align});"
        );
        for field in class.fields().into_iter().filter(|one| one.access() == Access::Public) {
            let (name, offset) = (field.name(), field.bit_offset().unwrap_or(0) / 8);
            if field.bit_width().is_none() && !name.is_empty() && !name.contains('(') {
                code += &format!("\nVTABULA_ASSERT(offsetof({alias}, {name}) == {offset});");
            }
        }
        _ = self.support.add(alias, code);
    }

    /// Has rustc confirm that an existing type fits the C++ type that it stands for.
    pub fn check_existing(&self, ty: Type<'u>) -> Vec<String> {
        let path = self.types.existing(ty).expect("only an existing type is checked");
        let (size, align) = (ty.size().unwrap_or(0), ty.align().unwrap_or(0));
        vec![
            "const _: () = ::core::assert!(".to_owned(),
            format!("    ::core::mem::size_of::<{path}>() == {size}"),
            format!("        && ::core::mem::align_of::<{path}>() == {align},"),
            format!("    \"`{path}` must have size {size} and alignment {align}, as in C++\","),
            ");".to_owned(),
        ]
    }

    /// Has clang confirm how a value of type `ty` is passed, where Rust relies on that.
    pub fn confirm_convention(&mut self, ty: Type<'u>, is_virtual: bool) -> Result<(), String> {
        if ty.shape() != Shape::Record || self.is_msvc() {
            return Ok(());
        }
        let is_trivial = match self.hierarchy.classifier.convention(ty) {
            Convention::Trivial => true,
            Convention::NonTrivial if is_virtual => false,
            _ => return Ok(()),
        };
        let cpp = self.types.cpp(ty.bare());
        let question = format!("static_assert(__can_pass_in_regs({cpp}) == {is_trivial}, \"\");");
        self.support.confirm(question).map_err(|_| {
            format!("the declarations of `{}` do not show how it is passed", ty.bare().spelling())
        })
    }

    /// What the class's `type_info` holds, where that is not evident from its name.
    pub fn rtti_name(&mut self, owner: &Owner<'u>, class: Type<'u>) -> Option<String> {
        let declaration = class.declaration().filter(|_| !self.is_msvc())?;
        let mangled = self.support.mangled(&owner.symbol, &owner.cpp)?;
        let path = [scopes(declaration), vec![declaration.name()]].concat();
        let evident: String = path.iter().map(|name| format!("{}{name}", name.len())).collect();
        (mangled != evident && mangled != format!("N{evident}E")).then_some(mangled)
    }

    /// Adds the self-test to the support file, and gives its declaration.
    pub fn declare_self_test(&mut self) -> Vec<String> {
        if self.hierarchy.model.target.abi() != Abi::Itanium {
            return Vec::new();
        }
        let mut checks = Vec::new();
        for class in &self.hierarchy.classes {
            let cpp = self.types.cpp(class.ty);
            let sources = &self.hierarchy.model.sources;
            for call in &class.layout.virtual_calls {
                let Member::Method(index) = call.member else { continue };
                let method = sources[class.id.0].methods[index];
                if method.access() == Access::Public
                    && method.kind() == Kind::Method
                    && !method.is_deleted()
                    && !self.named.function_facts(method).skip
                {
                    let ty = self.types.speller.pointer_to(method, &cpp);
                    let pointer = format!("static_cast<{ty}>(&{cpp}::{})", method.name());
                    checks.push((
                        full_name(method),
                        format!("vtabula_slot_of({pointer}) != {}", call.slot),
                    ));
                }
            }
            for base in &class.layout.virtual_bases {
                let base_cpp = self.types.cpp(sources[base.class.0].ty);
                let entry = base.lookup.entry_offset;
                checks.push((
                    format!("{cpp} : {base_cpp}"),
                    format!("!vtabula_is_base_found_at<{cpp}, {base_cpp}>({entry})"),
                ));
            }
        }
        let symbol = format!("{}_first_layout_fault", self.prefix);
        self.support.push(format!("extern \"C\" const char* {symbol}() noexcept {{"));
        for (what, is_wrong) in checks {
            // What is private or ambiguous cannot be checked.
            _ = self
                .support
                .add(&is_wrong, format!("  if ({is_wrong}) return {};", cpp_string(&what)));
        }
        self.support.push("  return nullptr;\n}".to_owned());
        let result = Value::direct("*const c_char", "const char*");
        let raw = Function {
            is_public: false,
            is_safe: true,
            result,
            ..Function::new("first_layout_fault")
        };
        paragraphs(vec![
            raw.declaration(Some(&symbol)),
            SELF_TEST.lines().map(str::to_owned).collect(),
        ])
    }
}
