//! Mistakes that the layout engine does not see. Imported modules have passed already.

mod functions;
mod overriding;
mod records;

use syn::Result;
use syn::spanned::Spanned;
use vtabula_abi::Target;

use super::Errors;
use super::program::Program;

struct Checker<'a> {
    program: &'a Program,
    errors: Errors,
}

pub fn check(program: &Program) -> Result<()> {
    let mut checker = Checker { program, errors: Errors::default() };
    let module = &program.sources[0].module;
    if let Some(pinned) = &module.target {
        match pinned.value().parse::<Target>() {
            Ok(target) if target == program.target => {}
            Ok(target) => {
                let built = program.target;
                let message = format!("these declarations hold for {target}, and not for {built}");
                return Err(syn::Error::new(pinned.span(), message));
            }
            Err(unknown) => checker.errors.add(pinned.span(), unknown),
        }
    }
    for item in &module.enums {
        for variant in item.variants.iter().filter(|variant| !variant.fields.is_empty()) {
            checker.errors.add(variant.fields.span(), "a C++ enumerator has no fields");
        }
    }
    for function in &module.functions {
        checker.function(None, function);
    }
    for id in program.own_ids() {
        checker.record(id);
        for function in &program.record(id).functions {
            checker.function(Some(id), function);
        }
        for closure in &program.record(id).closures {
            checker.closure(id, closure);
        }
        for range in &program.record(id).ranges {
            checker.range(id, range);
        }
        for helper in &program.record(id).helpers {
            checker.helper(id, helper);
        }
    }
    checker.errors.finish()
}
