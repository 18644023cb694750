//! What the user asked for, in terms of [`Facts`].

use std::collections::HashMap;
use std::rc::Rc;

use super::facts::{Copier, Evaluated, Facts, FunctionId, Name, RecordId, Type, TypeId};
use crate::Annotation;

/// The names of a [`Builder`](crate::Builder), looked up.
#[derive(Default)]
pub struct Request {
    /// Each class or enum, with the name that it was asked for by.
    pub types: Vec<(TypeId, String)>,
    pub exceptions: Vec<RecordId>,
    pub functions: Vec<FreeFunction>,
    pub instances: Vec<Instance>,
    pub constants: Vec<Constant>,
    pub annotations: Annotations,
    pub features: Features,
}

pub struct FreeFunction {
    pub function: FunctionId,
    /// Every function of its name, itself included.
    pub overloads: Vec<FunctionId>,
    /// Only a class declares it, as a friend, so no qualified name leads to it.
    pub is_hidden_friend: bool,
}

/// An instance of a function template.
pub struct Instance {
    /// As the user wrote it.
    pub name: String,
    pub function: FunctionId,
    /// The class that it was named in, which may inherit it.
    pub class: Option<RecordId>,
    /// As the user wrote them: `<int>`, or nothing if they are deduced.
    pub template_arguments: String,
    /// For each argument whose type the user gave, whether that is a reference.
    pub are_references: Vec<bool>,
    pub is_named_const: bool,
}

/// A macro, or a variable or enumerator outside a class.
pub struct Constant {
    pub name: Name,
    /// As the user wrote it.
    pub expression: String,
    pub ty: Rc<Type>,
    pub is_variable: bool,
    pub value: Option<Evaluated>,
}

/// What the headers were read with.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub has_rtti: bool,
    pub has_exceptions: bool,
    pub library: Library,
}

/// A C++ standard library.
#[derive(Clone, Copy, Default)]
pub enum Library {
    Libcxx,
    Libstdcxx,
    #[default]
    Other,
}

impl Request {
    /// The named classes.
    pub fn records(&self) -> impl Iterator<Item = RecordId> {
        self.types.iter().filter_map(|&(ty, _)| ty.record())
    }

    /// The name that `ty` was asked for by, if it was.
    pub fn name_of(&self, ty: TypeId) -> Option<&str> {
        self.types.iter().find(|&&(named, _)| named == ty).map(|(_, name)| name.as_str())
    }
}

/// What the user has vouched for. A function's pointers are named `return` or by position, which
/// all its overrides share.
#[derive(Default)]
pub struct Annotations {
    pub types: HashMap<TypeId, Annotation>,
    /// For all of a class's constructors, as an implicit one may have no declaration.
    pub constructors: HashMap<RecordId, Annotation>,
    /// For a copy or move constructor that is named with its parameter.
    pub copiers: HashMap<(RecordId, Copier), Annotation>,
    pub functions: HashMap<FunctionId, Annotation>,
}

impl Annotations {
    pub fn of_type(&self, ty: impl Into<TypeId>) -> Annotation {
        self.types.get(&ty.into()).cloned().unwrap_or_default()
    }

    /// What a class passes on to its functions.
    pub fn of_members(&self, class: RecordId) -> Annotation {
        let Annotation { safe: has_safe_class, steady: has_steady_class, throws, skip, .. } =
            self.of_type(class);
        Annotation { has_safe_class, has_steady_class, throws, skip, ..Annotation::default() }
    }

    /// What holds for the calls of a `std::function`.
    pub fn of_closure(&self, class: RecordId) -> Annotation {
        Annotation { pointers: self.of_type(class).pointers, ..self.of_members(class) }
    }

    /// What holds for each constructor of a class.
    pub fn of_constructors(&self, class: RecordId) -> Annotation {
        self.of_members(class).with(self.constructors.get(&class))
    }

    /// What is said of the constructors by name, without what the class passes on.
    pub fn of_named_copier(&self, class: RecordId, copier: Copier) -> Annotation {
        let of_constructors = self.constructors.get(&class).cloned().unwrap_or_default();
        of_constructors.with(self.copiers.get(&(class, copier)))
    }

    pub fn of_copier(&self, class: RecordId, copier: Copier) -> Annotation {
        self.of_members(class).with(Some(&self.of_named_copier(class, copier)))
    }

    pub fn of_function(&self, facts: &Facts, function: FunctionId) -> Annotation {
        let inherited = match facts[function].class {
            Some(class) if facts[function].is_constructor() => self.of_constructors(class),
            Some(class) => self.of_members(class),
            None => Annotation::default(),
        };
        inherited.with(self.functions.get(&function))
    }
}
