//! Random fields, attributes and constructors.

use vtabula_abi::Primitive::*;
use vtabula_abi::{Abi, Class, Field, Primitive, Special, Target, Type};

use super::Generator;

/// Integers, each with the width that it has at least.
const INTEGERS: [(Primitive, u64); 7] =
    [(Bool, 1), (Char, 8), (Short, 16), (WChar, 16), (Int, 32), (Long, 32), (LongLong, 64)];

impl Generator<'_> {
    pub(super) fn add_data(&mut self, class: &mut Class) {
        if self.chance(self.odds.fields) {
            for index in 0..self.pick(&[1, 1, 2, 2, 3, 6]) {
                let mut field = self.field(format!("m{index}"));
                field.access = self.access();
                class.fields.push(field);
            }
        }
        class.align = self.alignment();
        // `alignas` may not ask for less than the natural alignment.
        class.is_gnu_aligned = class.align.is_some_and(|align| align < 32) || self.random.bool();
        class.pack = self.attribute().then(|| self.pick(&[1, 2, 4, 8, 16]));
        class.is_packed = self.attribute() && self.chance(50);
        class.empty_bases = !class.is_union && self.attribute();
        self.add_special_members(class);
    }

    fn attribute(&mut self) -> bool {
        self.options.rich_data && self.chance(self.odds.attribute)
    }

    fn alignment(&mut self) -> Option<u64> {
        self.attribute().then(|| self.pick(&[1, 2, 4, 8, 16, 32]))
    }

    fn on_every_target(&self, holds: impl Fn(Target) -> bool) -> bool {
        self.options.targets.iter().copied().all(holds)
    }

    fn field(&mut self, name: String) -> Field {
        if !self.options.rich_data {
            return Field::new(
                name,
                self.pick(&[Char, Short, Int, LongLong, Float, Double, Pointer]),
            );
        }
        let mut field = if self.chance(self.odds.bit_field) {
            self.bit_field(name)
        } else {
            Field::new(name, self.field_type())
        };
        field.align = self.alignment();
        field.is_packed = self.attribute() && self.chance(30);
        field.no_unique_address = matches!(field.ty, Type::Class(_)) && self.chance(35);
        field
    }

    fn bit_field(&mut self, name: String) -> Field {
        let (ty, bits) = self.pick(&INTEGERS);
        if self.chance(15) {
            let width = if self.chance(60) { 0 } else { self.random.u64(1..=bits) };
            Field::bits("", ty, width)
        } else if self.on_every_target(|target| target.abi() == Abi::Itanium) && self.chance(4) {
            Field::bits(name, ty, self.random.u64(bits..100))
        } else {
            Field::bits(name, ty, self.random.u64(1..=bits))
        }
    }

    fn field_type(&mut self) -> Type {
        let concrete = self.earlier_classes(|_, layout| !layout.is_abstract && layout.size < 500);
        let element = if !concrete.is_empty() && self.chance(self.odds.class_field) {
            Type::Class(self.pick(&concrete))
        } else if self.chance(6) {
            let align = self.pick(&[1, 2, 4]);
            Type::Opaque { size: align * self.random.u64(1..4), align, is_pod: self.random.bool() }
        } else if self.odds.is_plain() && self.chance(5) {
            return Reference.into();
        } else if self.on_every_target(|target| target.pointer_size() == 8) && self.chance(2) {
            Int128.into()
        } else {
            let small = [Bool, Char, Char, Char, Short, Int, Int, WChar, Float];
            let large = [Long, LongLong, Double, LongDouble, Pointer];
            if self.chance(70) { self.pick(&small) } else { self.pick(&large) }.into()
        };
        let dimensions = self.pick(&[0, 0, 0, 0, 0, 0, 0, 1, 1, 2]);
        (0..dimensions)
            .fold(element, |ty, _| Type::Array(Box::new(ty), self.pick(&[0, 1, 2, 2, 3, 3])))
    }

    fn special(&mut self) -> Special {
        if self.chance(self.odds.special) {
            self.pick(&[Special::Defaulted, Special::Provided])
        } else {
            Special::Implicit
        }
    }

    fn add_special_members(&mut self, class: &mut Class) {
        let special = &mut class.special;
        special.default_constructor = self.special();
        special.copy_constructor = self.special();
        special.other_constructors = self.special();
        special.assignment = self.special();
        if !class.methods.iter().any(|method| method.is_destructor()) {
            special.destructor = self.special();
        }
        special.has_member_initializers = class.fields.iter().any(crate::source::takes_initializer)
            && self.chance(self.odds.special);
        if self.odds.is_plain() {
            return;
        }
        if class.is_union {
            (special.default_constructor, special.destructor) =
                (Special::Provided, Special::Provided);
        } else if special.copy_constructor.max(special.other_constructors) != Special::Implicit {
            special.default_constructor = special.default_constructor.max(Special::Defaulted);
        }
    }
}
