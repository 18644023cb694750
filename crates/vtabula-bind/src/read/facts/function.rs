//! A function, free or of a class.

use std::rc::Rc;

use super::{Body, Copier, Facts, FunctionId, Name, Prototype, RecordId, Type};
use crate::text::without_anonymous_namespaces;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FunctionKind {
    #[default]
    Free,
    Static,
    /// `operator new` or `operator delete`, in any form.
    Allocator,
    Method,
    /// `operator T`
    Conversion,
    /// A copy or move assignment.
    Assignment,
    Constructor,
    Copier(Copier),
    Destructor,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Name,
    pub kind: FunctionKind,
    /// The class that declares it.
    pub class: Option<RecordId>,
    pub prototype: Prototype,
    /// One for each of the prototype's.
    pub parameters: Vec<Parameter>,
    /// Its parameter types and qualifiers, spelt the same in every override: `(int) const`.
    pub signature: String,
    /// The end of `signature`: ` const`.
    pub qualifiers: String,
    pub body: Body,
    /// The compiler has declared it.
    pub is_implicit: bool,
    pub is_const: bool,
    /// It is declared `&&`.
    pub takes_rvalue: bool,
    pub is_noexcept: bool,
    pub is_virtual: bool,
    pub is_pure: bool,
    pub is_final: bool,
    /// The nearest functions of the bases that it overrides.
    pub overridden: Vec<FunctionId>,
    /// The position of a field of its class, if its whole body returns that field.
    pub returned_field: Option<usize>,
}

impl Function {
    /// `ns::Class::name(int) const`
    pub fn full_name(&self) -> String {
        self.name.qualified() + &self.signature
    }

    /// As [`full_name`](Self::full_name), with the template arguments of its class.
    pub fn name_to_annotate(&self, facts: &Facts) -> String {
        let Some(class) = self.class else { return self.full_name() };
        let scope = without_anonymous_namespaces(facts[class].spelling());
        format!("{scope}::{}{}", self.name.own, self.signature)
    }

    pub fn is_constructor(&self) -> bool {
        matches!(self.kind, FunctionKind::Constructor | FunctionKind::Copier(_))
    }

    /// Whether it is called on an object, and is no destructor.
    pub fn is_method(&self) -> bool {
        matches!(
            self.kind,
            FunctionKind::Method | FunctionKind::Conversion | FunctionKind::Assignment
        )
    }

    /// How many parameters come before the first that has a default argument.
    pub fn required_parameters(&self) -> usize {
        self.parameters.iter().take_while(|parameter| !parameter.has_default).count()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    /// As it is written, so perhaps an array.
    pub ty: Rc<Type>,
    pub has_default: bool,
}
