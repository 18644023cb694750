//! The rules on facts that are written out here, so without libclang.

use std::collections::HashSet;
use std::rc::Rc;

use vtabula_abi::{Extent, Target};

use super::*;
use crate::plan::model::{Docs, Parameter, Value};
use crate::plan::spelling::CppType;
use crate::read::facts::{
    Declaration, Field, FunctionKind, Name, Prototype, Record, SpecialMember,
};

/// Types of one word each, and classes of them.
struct World {
    facts: Facts,
    annotations: Annotations,
    types: usize,
}

impl World {
    fn new() -> Self {
        Self {
            facts: Facts::new(Target::X86_64_LINUX),
            annotations: Annotations::default(),
            types: 0,
        }
    }

    fn ty(&mut self, shape: Shape, words: usize) -> Rc<Type> {
        self.types += 1;
        let extent = Some(Extent { size: 8 * words as u64, align: 8 });
        Rc::new(Type { identity: self.types, shape, extent, ..Type::default() })
    }

    fn number(&mut self) -> Rc<Type> {
        self.ty(Shape::Double, 1)
    }

    fn pointer(&mut self, to: &Rc<Type>) -> Rc<Type> {
        self.ty(Shape::Pointer(Rc::clone(to)), 1)
    }

    fn class(&mut self, fields: &[&Rc<Type>], change: impl FnOnce(&mut Record)) -> Rc<Type> {
        let ty = self.ty(Shape::Record(RecordId(self.facts.records.len())), fields.len());
        let fields = fields.iter().zip(0..).map(|(&ty, index)| Field {
            ty: Rc::clone(ty),
            natural_align: Some(8),
            bit_offset: Some(64 * index),
            ..Field::default()
        });
        let declaration = Declaration { ty: Rc::clone(&ty), ..Declaration::default() };
        let mut record = Record { declaration, fields: fields.collect(), ..Record::default() };
        change(&mut record);
        self.facts.records.push(record);
        ty
    }

    fn vector(&mut self, element: &Rc<Type>) -> Rc<Type> {
        let start = self.pointer(element);
        self.class(&[&start], |record| {
            record.declaration.name =
                Name { own: "vector".into(), scopes: vec!["std".into()], ..Name::default() };
            record.template_arguments = vec![Rc::clone(element)];
            with_destructor(record);
        })
    }

    fn vouch_for(&mut self, class: &Type) {
        self.annotations.types.insert(class.declared().unwrap(), Annotation::default().safe());
    }

    fn ask<T>(&self, question: impl FnOnce(Safety<'_>) -> T) -> T {
        let classifier = Classifier::new(&self.facts, HashSet::new());
        question(Safety {
            facts: &self.facts,
            annotations: &self.annotations,
            classifier: &classifier,
        })
    }

    fn copies_safely(&self, class: &Type) -> bool {
        self.ask(|safety| safety.is_safe_to_build(class.record().unwrap(), Copier::Copy))
    }

    /// Whether `promise` makes a method of `class` safe that takes `cpp` as `rust`, and gives `result`.
    fn is_safe(
        &self,
        class: &Type,
        (cpp, rust): (&Rc<Type>, Ty),
        result: Ty,
        promise: &Annotation,
    ) -> bool {
        let prototype = Prototype { parameters: vec![Rc::clone(cpp)], ..Prototype::default() };
        let class = class.record();
        let source =
            facts::Function { kind: FunctionKind::Method, class, prototype, ..Default::default() };
        let value = |rust| Value::direct(rust, CppType::builtin("auto"));
        let parameters = vec![Parameter { name: "it".into(), value: value(rust) }];
        let function =
            Function { parameters, result: value(result), ..Function::new("f", Docs::None) };
        let call = BoundFunction {
            class,
            source: &source,
            function: &function,
            promise,
            lacks_steady: false,
        };
        self.ask(|safety| safety.is_safe(&call))
    }
}

fn with_destructor(record: &mut Record) {
    record.special.destructor = Some(SpecialMember::default());
}

fn for_class() -> Annotation {
    Annotation { has_safe_class: true, ..Annotation::default() }
}

fn declared() -> Ty {
    Ty::Declared("Some".into())
}

#[test]
fn a_call_is_safe_only_with_a_promise() {
    let mut world = World::new();
    let number = world.number();
    let class = world.class(&[&number], with_destructor);
    let is_safe = |promise| world.is_safe(&class, (&number, Ty::F64), Ty::Unit, &promise);
    assert!(!is_safe(Annotation::default()));
    assert!(is_safe(Annotation::default().safe()) && is_safe(for_class()));
    assert!(!is_safe(Annotation::default().safe().deletes_this()));
}

#[test]
fn a_promise_for_a_class_leaves_out_addresses_and_borrowed_results() {
    let mut world = World::new();
    let number = world.number();
    let (class, pointer) = (world.class(&[&number], with_destructor), world.pointer(&number));
    let callback = Ty::Function { parameters: Vec::new(), result: Box::new(Ty::Unit) };
    for address in [
        Ty::F64.pointer(true),
        Ty::NonNull(Box::new(Ty::F64)),
        Ty::Option(Box::new(callback)),
        Ty::VaList,
    ] {
        assert!(
            !world.is_safe(&class, (&pointer, address.clone()), Ty::Unit, &for_class()),
            "{address:?}"
        );
        assert!(world.is_safe(
            &class,
            (&pointer, address),
            Ty::Unit,
            &Annotation::default().safe()
        ));
    }
    let gives = |result| world.is_safe(&class, (&number, Ty::F64), result, &for_class());
    assert!(gives(Ty::F64.pointer(true)));
    assert!(!gives(Ty::Option(Box::new(Ty::Reference(Box::new(declared()))))));
}

#[test]
fn a_pointer_counts_within_a_plain_struct_and_not_within_a_class() {
    let mut world = World::new();
    let number = world.number();
    let (class, pointer) = (world.class(&[&number], with_destructor), world.pointer(&number));
    let view = world.class(&[&pointer], |_| {});
    let (nested, point) = (world.class(&[&view], |_| {}), world.class(&[&number], |_| {}));
    let owner = world.class(&[&pointer], |record| {
        record.special.copy_constructors.push(SpecialMember::default())
    });
    let takes = |ty| world.is_safe(&class, (ty, declared()), Ty::Unit, &for_class());
    assert_eq!([&view, &nested, &point, &owner].map(takes), [false, false, true, true]);
}

#[test]
fn an_object_with_a_place_for_an_argument_may_keep_it() {
    let mut world = World::new();
    let number = world.number();
    let listener = world.class(&[&number], with_destructor);
    let (address, other) = (world.pointer(&listener), world.pointer(&number));
    let list = world.vector(&address);
    let unlisted = world.class(&[], |record| record.has_unlisted_bases = true);
    let holders =
        [&address, &list, &unlisted, &other].map(|field| world.class(&[field], with_destructor));
    let lent = world.ty(Shape::Reference(listener), 1);
    let takes = |class: Rc<Type>| {
        world.is_safe(&class, (&lent, Ty::Reference(Box::new(declared()))), Ty::Unit, &for_class())
    };
    assert_eq!(holders.map(takes), [false, false, false, true]);
}

#[test]
fn an_implicit_copy_that_may_share_needs_its_own_promise() {
    let mut world = World::new();
    let number = world.number();
    let file = world.class(&[&number], with_destructor);
    let (files, numbers) = (world.vector(&file), world.vector(&number));
    let (folder, samples) = (world.class(&[&files], |_| {}), world.class(&[&numbers], |_| {}));
    let all = [&file, &files, &folder, &samples];
    [&file, &folder, &samples].into_iter().for_each(|class| world.vouch_for(class));
    assert_eq!(all.map(|class| world.copies_safely(class)), [false, false, false, true]);
    world
        .annotations
        .copiers
        .insert((file.record().unwrap(), Copier::Copy), Annotation::default().safe());
    assert_eq!(all.map(|class| world.copies_safely(class)), [true; 4]);
}

#[test]
fn a_trivial_move_is_safe_unless_the_object_may_point_into_itself() {
    let mut world = World::new();
    let number = world.number();
    let cursor = world.pointer(&number);
    let inert = world.class(&[&number, &cursor], |_| {});
    let built =
        world.class(&[&number, &cursor], |record| record.special.runs_code_when_built = true);
    let moves_safely = |class: &Type| {
        world.ask(|safety| safety.is_safe_to_build(class.record().unwrap(), Copier::Move))
    };
    assert!(moves_safely(&inert) && !moves_safely(&built));
    assert!(!world.ask(|safety| safety.is_copier_safe(
        inert.record().unwrap(),
        Copier::Move,
        true
    )));
}

#[test]
fn an_override_borrows_only_an_opaque_class_unless_it_is_steady() {
    let method = facts::Function { is_virtual: true, ..Default::default() };
    let constant = Type { is_const: true, ..Type::default() };
    let changing = Position::of_parameters(&method, &Annotation::default());
    let steady = Position::of_parameters(&method, &Annotation::default().steady());
    assert!(
        changing.allows_reference(&constant, true) && !changing.allows_reference(&constant, false)
    );
    assert!(
        steady.allows_reference(&constant, false)
            && !steady.allows_reference(&Type::default(), false)
    );
}
