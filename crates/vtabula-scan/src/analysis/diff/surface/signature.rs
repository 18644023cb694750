//! What tells one virtual function from another.

use crate::debug::declarations::{DESTRUCTOR, Type};
use crate::demangle::msvc;
use crate::model::Name;

pub(super) const COMPLETE_DESTRUCTOR: &str = "complete destructor";

#[derive(Clone)]
pub(in crate::analysis::diff) struct Signature {
    /// The name, parameters and qualifiers: `speak(int) const`.
    pub text: Name,
    pub returns: Option<Type>,
}

impl Signature {
    pub(super) fn new(text: &str) -> Self {
        Self { text: text.into(), returns: None }
    }

    pub fn is_destructor(&self) -> bool {
        matches!(&*self.text, DESTRUCTOR | COMPLETE_DESTRUCTOR)
    }

    pub fn name(&self) -> &str {
        let name = &self.text[..self.parameters_start()];
        name.split("[abi:").next().unwrap_or(name)
    }

    /// The parameters in their brackets, without the qualifiers that follow.
    pub fn parameters(&self) -> &str {
        let rest = &self.text[self.parameters_start()..];
        rest.rfind(')').map_or("", |end| &rest[..=end])
    }

    fn parameters_start(&self) -> usize {
        let skipped = if self.text.starts_with("operator()") { "operator()".len() } else { 0 };
        self.text[skipped..].find('(').map_or(self.text.len(), |at| skipped + at)
    }
}

/// The return type in the MSVC symbol of a virtual function.
pub(super) fn msvc_return_type(symbol: &str) -> Option<Type> {
    use msvc_demangler::{DemangleFlags, demangle};
    let text = msvc::guarded(symbol, || demangle(symbol, DemangleFlags::NO_CLASS_TYPE).ok())?;
    let (_, declaration) = text.split_once("virtual ")?;
    let conventions = ["__cdecl", "__thiscall", "__stdcall", "__fastcall", "__vectorcall"];
    let end = conventions.iter().filter_map(|convention| declaration.find(convention)).min()?;
    let spelling = declaration[..end].trim().to_owned();
    let shape = spelling.replace(" const", "").replace('&', "*").replace(' ', "");
    Some(Type { spelling, shape, class: None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names::split_method;

    #[test]
    fn signatures_come_apart() {
        for (function, class, name, parameters) in [
            ("zoo::Dog::speak(int) const", "zoo::Dog", "speak", "(int)"),
            ("A<B::C>::f(void (*)(A<B::C>))", "A<B::C>", "f", "(void (*)(A<B::C>))"),
            ("A::operator()(int) &&", "A", "operator()", "(int)"),
            ("A::operator<(A const&)", "A", "operator<", "(A const&)"),
            ("A::name[abi:cxx11]() const", "A", "name", "()"),
        ] {
            let (owner, text) = split_method(function).unwrap();
            let signature = Signature::new(text);
            assert_eq!(
                (owner, signature.name(), signature.parameters()),
                (class, name, parameters)
            );
        }
    }
}
