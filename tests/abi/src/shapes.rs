//! Regular hierarchies of any size.

use vtabula_abi::{Base, Class, ClassId, Field, Method, Primitive, Type};

/// A class with a field, a function of its own and an override of `shared`.
fn add(classes: &mut Vec<Class>, bases: impl IntoIterator<Item = Base>) -> ClassId {
    let number = classes.len();
    let own = Method::new_virtual(format!("f{number}"), "()");
    classes.push(Class {
        bases: bases.into_iter().collect(),
        fields: vec![Field::new("m", Primitive::Int)],
        methods: vec![Method::new_virtual("shared", "()"), own],
        ..Class::new(format!("C{number}"))
    });
    ClassId(number)
}

/// Each class derives from the one before.
pub fn chain(length: usize) -> Vec<Class> {
    let mut classes = Vec::new();
    let mut last = None;
    for _ in 0..length {
        last = Some(add(&mut classes, last.map(Base::new)));
    }
    classes
}

/// One class derives from all the others.
pub fn fan(width: usize, base: fn(ClassId) -> Base) -> Vec<Class> {
    let mut classes = Vec::new();
    let bases: Vec<Base> = (0..width).map(|_| base(add(&mut classes, None))).collect();
    add(&mut classes, bases);
    classes
}

/// The bottom of each diamond is the top of the next. `base` makes the edges to a top.
pub fn diamonds(count: usize, base: fn(ClassId) -> Base) -> Vec<Class> {
    let mut classes = Vec::new();
    let mut top = add(&mut classes, None);
    for _ in 0..count {
        let left = add(&mut classes, [base(top)]);
        let right = add(&mut classes, [base(top)]);
        top = add(&mut classes, [Base::new(left), Base::new(right)]);
    }
    classes
}

/// Puts hierarchies into one list.
pub fn concatenate(hierarchies: impl IntoIterator<Item = Vec<Class>>) -> Vec<Class> {
    let mut all = Vec::new();
    for classes in hierarchies {
        let start = all.len();
        all.extend(classes.into_iter().map(|class| renumber(class, |id| ClassId(start + id.0))));
    }
    all
}

/// Changes every reference to a class.
pub fn renumber(mut class: Class, new: impl Fn(ClassId) -> ClassId) -> Class {
    class.bases.iter_mut().for_each(|base| base.class = new(base.class));
    class.methods.iter_mut().for_each(|method| method.returns = method.returns.map(&new));
    for field in &mut class.fields {
        let mut ty = &mut field.ty;
        while let Type::Array(element, _) = ty {
            ty = element;
        }
        if let Type::Class(id) = ty {
            *id = new(*id);
        }
    }
    class
}
