//! Turns random hierarchies into C++ code, `#[cpp]` declarations and tests that compare the two.
//!
//! Each language gets a probe that walks an object's bases, calling every virtual method and trying
//! every cast, and a subclass of each class with the same overrides. C++ probing its own subclass is
//! the oracle for the other three pairs.

mod cpp;
mod rust;

use std::collections::BTreeMap;
use std::ops::Range;

use abi_tests::generate::{Options, generate};
use vtabula_abi::{
    Abi, Access, Base, Class, ClassId, DynamicAdjustment, Function, Layout, Member, Method, Slot,
    Special, SpecialMembers, SubobjectId, Target, lay_out,
};

/// The C++ text and the Rust text.
pub fn sources(seeds: Range<u64>, target: Target) -> (String, String) {
    let hierarchies: Vec<Hierarchy> =
        seeds.filter_map(|seed| Hierarchy::new(seed, target)).collect();
    let cpp: String = hierarchies.iter().map(cpp::hierarchy).collect();
    (format!("{}{cpp}", cpp::PRELUDE), hierarchies.iter().map(rust::hierarchy).collect())
}

struct Hierarchy {
    seed: u64,
    target: Target,
    /// It has no data and Rust knows of no constructor, so Rust makes all of a subclass's tables.
    is_interface: bool,
    /// A last class that only joins others. Rust knows of no constructor for it, and builds its bases.
    join: Option<ClassId>,
    classes: Vec<Class>,
    layouts: Vec<Layout>,
}

/// A method of both subclasses.
struct Override<'a> {
    method: &'a Method,
    /// The base's version is pure.
    is_pure: bool,
    /// The class whose version it calls, if C++ can name one.
    calls: Option<ClassId>,
}

impl Hierarchy {
    fn new(seed: u64, target: Target) -> Option<Self> {
        // Wine's `dynamic_cast` heeds neither access nor ambiguity.
        let access = target.abi() == Abi::Itanium;
        let options = Options {
            rich_data: false,
            uncallable: false,
            access,
            ..Options::everything(&[target])
        };
        let (mut classes, is_interface) =
            (generate(seed, &options).classes, seed.is_multiple_of(3));
        for class in &mut classes {
            class.special = SpecialMembers::default();
            class.fields.truncate(if is_interface { 0 } else { 3 });
            class.fields.iter_mut().for_each(|field| field.access = Access::Public);
            if is_interface {
                class.methods.iter_mut().for_each(|method| method.is_final = false);
            } else {
                class.special.default_constructor = Special::Provided;
            }
        }
        let join = if is_interface { None } else { add_join(&mut classes, seed, target) };
        let layouts = lay_out(&classes, target).unwrap();
        // Clang miscompiles some `vtordispex` thunks.
        let is_risky = |slot: &Slot| {
            use DynamicAdjustment::Vtordisp;
            matches!(slot.this_adjustment.dynamic, Some(Vtordisp { virtual_base: Some(_), .. }))
        };
        let mut slots = layouts.iter().flat_map(|layout| &layout.vtables).flat_map(|t| &t.slots);
        let is_useful = layouts.iter().any(|layout| layout.is_polymorphic) && !slots.any(is_risky);
        is_useful.then_some(Self { seed, target, is_interface, join, classes, layouts })
    }

    fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId)
    }

    fn name(&self, id: ClassId) -> &str {
        &self.classes[id].name
    }

    /// The classes whose constructors Rust calls for a subclass, in order.
    fn parts(&self, id: ClassId) -> Vec<ClassId> {
        if self.is_interface {
            return Vec::new();
        }
        if self.join != Some(id) {
            return vec![id];
        }
        let mut bases = self.classes[id].bases.clone();
        bases.sort_by_key(|base| !base.is_virtual);
        bases.iter().map(|base| base.class).collect()
    }

    fn is_virtual(&self, id: ClassId, index: usize) -> bool {
        self.layouts[id].virtual_call(Member::Method(index)).is_some()
    }

    /// The virtual methods that the class declares, but for the destructor.
    fn virtuals(&self, id: ClassId) -> impl Iterator<Item = &Method> {
        let methods = self.classes[id].methods.iter().enumerate();
        methods.filter(move |(index, _)| self.is_virtual(id, *index)).map(|(_, method)| method)
    }

    fn converts(&self, from: ClassId, to: ClassId) -> bool {
        let found: Vec<SubobjectId> = self.layouts[from].subobjects_of(to).collect();
        matches!(found[..], [only] if self.layouts[from].subobject(only).is_public)
    }

    /// The direct bases that the probe goes on to, each with its position.
    fn reachable_bases(&self, id: ClassId) -> impl Iterator<Item = (usize, ClassId)> {
        let bases = self.classes[id].bases.iter().enumerate();
        bases
            .filter(move |(_, base)| base.access == Access::Public && self.converts(id, base.class))
            .map(|(index, base)| (index, base.class))
    }

    /// Whether one path to a base is public and another is not. libstdc++ then refuses some casts that
    /// the standard allows.
    fn has_mixed_access(&self, layout: &Layout) -> bool {
        layout.subobjects.iter().any(|derived| {
            let mut bases = derived.bases.iter().zip(&self.classes[derived.class].bases);
            bases.any(|(&base, edge)| {
                layout.subobject(base).is_public
                    && !(derived.is_public && edge.access == Access::Public)
            })
        })
    }

    fn cast_targets(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        let is_repeated = |class| self.layouts.iter().any(|l| l.subobjects_of(class).count() > 1);
        let has_oracle = !self.layouts.iter().any(|layout| self.has_mixed_access(layout));
        self.ids().filter(move |&target| {
            has_oracle
                && self.layouts[id].is_polymorphic
                && self.layouts[target].is_polymorphic
                && self.layouts[id].subobjects_of(target).next().is_none()
                && !(self.target.abi() == Abi::Msvc && is_repeated(target))
        })
    }

    /// The classes through which an object can be deleted.
    fn owners(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        self.ids().filter(move |&base| {
            self.converts(id, base) && self.layouts[base].has_virtual_destructor
        })
    }

    /// Whether a derived class without data has the virtual bases elsewhere. A Rust one never does, so
    /// the addresses in their logs would differ.
    fn twin_moves_bases(&self, id: ClassId) -> bool {
        let base = Base { class: id, is_virtual: false, access: Access::Public };
        let twin = Class { bases: vec![base], ..Class::new("Twin") };
        let layouts = lay_out(&[&self.classes[..], &[twin]].concat(), self.target).unwrap();
        let offsets = |layout: &Layout| {
            layout.virtual_bases.iter().map(|base| base.offset).collect::<Vec<_>>()
        };
        offsets(&layouts[id]) != offsets(&layouts[self.classes.len()])
    }

    /// What the subclasses override, or `None` if the class can have none.
    fn overrides(&self, id: ClassId) -> Option<Vec<Override<'_>>> {
        let layout = &self.layouts[id];
        if self.classes[id].is_final || !layout.is_polymorphic || self.twin_moves_bases(id) {
            return None;
        }
        let declaration = |function: Function| function.declaration(&self.classes).unwrap();
        let mut groups: BTreeMap<_, Vec<&Slot>> = BTreeMap::new();
        let slots = layout.vtables.iter().flat_map(|table| &table.slots);
        for slot in slots.filter(|slot| slot.overrider.member != Member::Destructor) {
            let method = declaration(slot.overrider);
            groups.entry((&method.name, &method.signature)).or_default().push(slot);
        }
        let mut overrides = Vec::new();
        for (index, slots) in groups.into_values().enumerate() {
            let (first, mut all) = (slots[0], slots.iter().map(|slot| declaration(slot.overrider)));
            let method = declaration(first.overrider);
            let is_pure = all.clone().any(|method| method.is_pure);
            let is_required = is_pure || self.is_interface;
            if all.any(|other| other.is_final || other.returns != method.returns) {
                if is_required {
                    return None;
                }
            } else if is_required || !(index + id.0).is_multiple_of(3) {
                let class = first.overrider.class;
                let is_only = slots.iter().all(|slot| slot.overrider == first.overrider);
                let calls = (!is_required && is_only && self.converts(id, class)).then_some(class);
                overrides.push(Override { method, is_pure, calls });
            }
        }
        Some(overrides)
    }

    /// Whether C++ can build the class, if need be with its pure methods filled in.
    fn is_buildable(&self, id: ClassId) -> bool {
        !self.layouts[id].is_abstract || self.overrides(id).is_some()
    }
}

/// Adds a class that derives from up to three of those without virtual bases, if it can.
fn add_join(classes: &mut Vec<Class>, seed: u64, target: Target) -> Option<ClassId> {
    let layouts = lay_out(classes, target).unwrap();
    let fits = |&id: &ClassId| {
        let is_final_or_pure = |method: &Method| method.is_final || method.is_pure;
        let mut class_and_bases = layouts[id].subobjects.iter().map(|base| &classes[base.class]);
        layouts[id].virtual_bases.is_empty()
            && !class_and_bases
                .any(|class| class.is_final || class.methods.iter().any(is_final_or_pure))
    };
    let chosen = (0..classes.len()).rev().map(ClassId).filter(fits).take(3);
    let bases = chosen.zip(seed..).map(|(class, turn)| Base {
        class,
        is_virtual: turn % 4 == 0,
        access: Access::Public,
    });
    let join = Class { bases: bases.collect(), ..Class::new(format!("H{seed}Join")) };
    classes.push(join);
    if lay_out(classes, target).is_err() {
        classes.pop();
        return None;
    }
    Some(ClassId(classes.len() - 1))
}

/// How one of the generator's signatures is spelt.
struct Spelling {
    suffix: &'static str,
    cpp_parameters: &'static str,
    rust_parameters: &'static str,
    /// These three read the same in both languages.
    names: &'static str,
    values: &'static str,
    is_intact: &'static str,
}

fn spelling(method: &Method) -> Spelling {
    let [suffix, cpp_parameters, rust_parameters, names, values, is_intact] =
        match &*method.signature {
            "()" => ["", "()", "", "", "", "true"],
            "(int)" => ["_int", "(int a)", "a: i32", "a", "-7", "a == -7"],
            _ => [
                "_two",
                "(char a, double b) const",
                "a: i8, b: f64",
                "a, b",
                "9, 0.5",
                "a == 9 && b == 0.5",
            ],
        };
    Spelling { suffix, cpp_parameters, rust_parameters, names, values, is_intact }
}
