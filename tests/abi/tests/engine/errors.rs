//! Ill-formed classes get an error that names them.

use vtabula_abi::{
    Base, Class, ClassId, ErrorKind, Field, Method, Place, Primitive, Target, Type, lay_out,
    lay_out_each,
};

use crate::sample;

fn class(name: &str, bases: &[Base], methods: &[Method]) -> Class {
    Class { bases: bases.to_vec(), methods: methods.to_vec(), ..Class::new(name) }
}

fn holding(name: &str, field: Field) -> Class {
    Class { fields: vec![field], ..Class::new(name) }
}

fn base(id: usize) -> Base {
    Base::new(ClassId(id))
}

fn shared(id: usize) -> Base {
    Base::new_virtual(ClassId(id))
}

fn speak() -> Method {
    Method::new_virtual("speak", "()")
}

fn make(result: usize) -> Method {
    Method { returns: Some(ClassId(result)), ..Method::new_virtual("make", "()") }
}

/// The last class is at fault, on every target.
#[track_caller]
fn assert_refused(classes: &[Class], kind: ErrorKind, place: Place, message: &str) {
    for target in Target::ALL {
        let error = lay_out(classes, target).unwrap_err();
        assert_eq!(error.to_string(), message);
        assert_eq!((error.class.0, error.kind, error.place), (classes.len() - 1, kind, place));
    }
}

#[test]
fn cycles() {
    let own = [class("A", &[base(0)], &[])];
    assert_refused(&own, ErrorKind::Cycle, Place::Base(0), "`A` is part of itself: `A` -> `A`");
    let array = Type::Array(Box::new(ClassId(0).into()), 2);
    let three = [
        class("A", &[shared(1)], &[]),
        class("B", &[base(2)], &[]),
        holding("C", Field::new("a", array)),
    ];
    let message = "`C` is part of itself: `C` -> `A` -> `B` -> `C`";
    assert_refused(&three, ErrorKind::Cycle, Place::Field(0), message);
}

#[test]
fn no_unique_final_overrider() {
    let mut classes = vec![
        class("Animal", &[], &[speak()]),
        class("Cat", &[shared(0)], &[speak()]),
        class("Dog", &[shared(0)], &[speak()]),
        class("Both", &[base(1), base(2)], &[]),
    ];
    let start = "`Both` has no unique final overrider for `Animal::speak()`";
    let message = format!("{start}: both `Cat::speak()` and `Dog::speak()` override it");
    assert_refused(&classes, ErrorKind::AmbiguousOverrider, Place::Class, &message);
    classes[2] = class("Kitten", &[base(1)], &[]);
    let message = format!("{start}: `Cat::speak()` overrides it in two subobjects");
    assert_refused(&classes, ErrorKind::AmbiguousOverrider, Place::Class, &message);
}

#[test]
fn final_functions_and_classes() {
    let sealed = class("A", &[], &[Method { is_final: true, ..speak() }]);
    let classes =
        [sealed, class("B", &[base(0)], &[]), class("C", &[base(1)], &[make(0), speak()])];
    let message = "`C::speak()` overrides `A::speak()`, which is final";
    assert_refused(&classes, ErrorKind::Final, Place::Method(1), message);

    let sealed =
        class("ns::A<int>", &[], &[Method { is_final: true, ..Method::virtual_destructor() }]);
    let message = "`B::~B()` overrides `ns::A<int>::~A()`, which is final";
    assert_refused(&[sealed, class("B", &[base(0)], &[])], ErrorKind::Final, Place::Class, message);

    let classes = [Class { is_final: true, ..Class::new("A") }, class("B", &[base(0)], &[])];
    assert_refused(
        &classes,
        ErrorKind::Final,
        Place::Base(0),
        "`B` derives from `A`, which is final",
    );
}

#[test]
fn results_that_are_not_covariant() {
    let start = "the result of `C::make()` is not covariant with that of `A::make()`";
    let mut classes =
        [class("A", &[], &[make(0)]), Class::new("B"), class("C", &[base(0)], &[make(1)])];
    let message = format!("{start}: `A` is not a base of `B`");
    assert_refused(&classes, ErrorKind::NotCovariant, Place::Method(0), &message);
    classes[1].bases = vec![base(0)];
    classes[2] = class("C", &[base(0), base(1)], &[make(2)]);
    let message = format!("{start}: `A` is an ambiguous base of `C`");
    assert_refused(&classes, ErrorKind::NotCovariant, Place::Method(0), &message);
}

#[test]
fn other_faults() {
    let refused = |class, place, message| {
        assert_refused(
            &[self::class("A", &[], &[speak()]), class],
            ErrorKind::Invalid,
            place,
            message,
        );
    };
    let method = |bases: &[Base], method| class("B", bases, &[method]);
    let (first_field, first_method) = (Place::Field(0), Place::Method(0));
    let plain = Method::new("f", "()");
    let union = |class| Class { is_union: true, ..class };

    refused(
        class("B", &[base(0), shared(0)], &[]),
        Place::Base(1),
        "`B` names `A` as a direct base twice",
    );
    refused(
        class("B", &[base(7)], &[]),
        Place::Base(0),
        "`B` refers to class number 7, but there are 2",
    );
    refused(method(&[], make(2)), first_method, "`B` refers to class number 2, but there are 2");
    refused(
        class("B", &[], &[speak(), speak()]),
        Place::Method(1),
        "`B::speak()` is declared twice",
    );
    refused(
        method(&[], Method { is_pure: true, ..plain }),
        first_method,
        "`B::f()` is pure, but not virtual",
    );
    refused(
        method(&[base(0)], Method { is_deleted: true, ..speak() }),
        first_method,
        "`B::speak()` overrides `A::speak()`, but only one of them is deleted",
    );
    refused(union(method(&[], speak())), first_method, "union `B` cannot have the virtual `speak`");
    refused(
        union(class("B", &[base(0)], &[])),
        Place::Base(0),
        "`B` derives from `A`, but a union can neither have nor be a base",
    );
    let bits = |ty, width| holding("B", Field::bits("x", ty, width));
    refused(bits(Primitive::Float, 3), first_field, "field `B::x` is a bit-field, but no integer");
    refused(bits(Primitive::Int, 0), first_field, "field `B::x` has a name, but no width");
    refused(
        Class { align: Some(24), ..Class::new("B") },
        Place::Class,
        "`B` has an alignment of 24, which is not a power of two up to 268435456",
    );
}

#[test]
fn what_only_msvc_refuses() {
    let wide = [holding("A", Field::bits("x", Primitive::Long, 40))];
    let rivals = [
        class("A", &[], &[make(0)]),
        class("B", &[shared(0)], &[make(1)]),
        class("C", &[shared(0)], &[make(2)]),
        class("D", &[base(1), base(2)], &[make(3)]),
    ];
    let displaced = [
        class("A", &[], &[speak()]),
        Class::new("Empty"),
        Class::new("V"),
        Class { empty_bases: true, ..class("D", &[base(0), base(1), shared(2)], &[]) },
    ];
    for (classes, expected) in [
        (&wide[..], "MSVC allows `A::x` no more bits than its type"),
        (&rivals, "MSVC cannot lay out `D`: the covariant results of `B::make()` and `C::make()`"),
        (&displaced, "the MSVC layout of `D` is not known"),
    ] {
        assert!(lay_out(classes, Target::X86_64_LINUX).is_ok());
        let message = lay_out(classes, Target::X86_64_MSVC).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_faulty_class_blocks_only_those_that_need_it() {
    let classes = [
        class("Loop", &[base(0)], &[]),
        class("Derived", &[base(0)], &[]),
        holding("Holder", Field::new("member", ClassId(1))),
        class("Factory", &[], &[make(0)]),
        class("SameResult", &[base(3)], &[make(0)]),
        class("CovariantResult", &[base(3)], &[make(1)]),
    ];
    for target in Target::ALL {
        let results = lay_out_each(&classes, target);
        let culprits: Vec<_> = results.into_iter().map(|r| r.err().map(|e| e.class.0)).collect();
        assert_eq!(culprits, [Some(0), Some(0), Some(0), None, None, Some(0)]);
    }
}

#[test]
fn no_model_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut accepted, mut refused) = (0, 0);
    for target in Target::ALL {
        for hierarchy in sample(target) {
            let mut classes = hierarchy.classes.clone();
            for _ in 0..3 {
                let other = ClassId(random.usize(..=classes.len()));
                let number =
                    *random.choice(&[0, 1, 3, 64, 1 << 28, 1 << 40, 1 << 63, u64::MAX]).unwrap();
                let at = random.usize(..classes.len());
                let class = &mut classes[at];
                let opaque = Type::Opaque { size: number, align: 1, is_pod: true };
                match random.u8(..9) {
                    0 => class.bases.push(Base { is_virtual: random.bool(), ..Base::new(other) }),
                    1 => class
                        .fields
                        .push(Field::new("x", Type::Array(Box::new(other.into()), number))),
                    2 => class.fields.push(Field::bits("", Primitive::Char, number)),
                    3 => class.fields.push(Field::new("x", opaque)),
                    4 => class.methods.push(make(other.0)),
                    5 => class
                        .methods
                        .iter_mut()
                        .for_each(|m| m.returns = random.bool().then_some(other)),
                    6 => class.align = Some(number),
                    7 => class.pack = Some(number),
                    _ => class.is_union = true,
                }
                for result in lay_out_each(&classes, target) {
                    *(if result.is_ok() { &mut accepted } else { &mut refused }) += 1;
                }
            }
        }
    }
    assert!(accepted > 1000 && refused > 1000, "{accepted} accepted, {refused} refused");
}
