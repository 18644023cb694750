//! Seeded random hierarchies.

mod clang_faults;
mod data;
mod functions;

use fastrand::Rng;
use vtabula_abi::{Abi, Access, Base, Class, ClassId, Error, ErrorKind, Layout, Target, lay_out};

pub use clang_faults::ClangFault;

/// What a hierarchy may contain.
#[derive(Clone, Debug)]
pub struct Options {
    /// It is valid C++ on each of these.
    pub targets: Vec<Target>,
    /// Unions, bit-fields, arrays, members of class type, alignment and packing. Without them, every
    /// field is an integer, a float or a pointer.
    pub rich_data: bool,
    /// Private and protected bases and fields.
    pub access: bool,
    /// Functions that return pointers to classes, and their covariant overrides.
    pub covariance: bool,
    /// Deleted functions and using-declarations.
    pub uncallable: bool,
}

impl Options {
    /// Every feature that all of `targets` have.
    pub fn everything(targets: &[Target]) -> Self {
        let targets = targets.to_vec();
        Self { targets, rich_data: true, access: true, covariance: true, uncallable: true }
    }
}

/// Some classes, each of which refers only to itself and to those before it.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    /// The seed, which is also part of every class's name.
    pub seed: u64,
    /// The classes.
    pub classes: Vec<Class>,
    /// Drafts whose last class the engine refused.
    pub refused: Vec<Refusal>,
    /// Well-formed drafts whose last class clang gets wrong for MSVC.
    pub set_aside: Vec<(ClangFault, Vec<Class>)>,
}

/// A draft of a hierarchy that the engine takes to be ill-formed.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The classes.
    pub classes: Vec<Class>,
    /// The target for which it was refused.
    pub target: Target,
    /// The engine's reason.
    pub error: Error,
}

/// The hierarchy for a seed. If any class has a table, all are default-constructible.
pub fn generate(seed: u64, options: &Options) -> Hierarchy {
    let mut random = Rng::with_seed(seed);
    let odds = Odds::draw(&mut random);
    let count = random.usize(3..=10);
    let hierarchy = Hierarchy { seed, ..Hierarchy::default() };
    let mut generator = Generator { random, options, odds, hierarchy, layouts: Vec::new() };
    while generator.hierarchy.classes.len() < count {
        generator.try_to_add_class();
    }
    generator.hierarchy
}

/// Percentages, drawn once for each hierarchy. Rare layouts need several classes of one rare sort,
/// which odds that were the same for all would seldom give.
struct Odds {
    virtual_base: u32,
    functions: u32,
    covariance: u32,
    fields: u32,
    class_field: u32,
    bit_field: u32,
    attribute: u32,
    special: u32,
}

impl Odds {
    fn draw(random: &mut Rng) -> Self {
        let mut pick = |choices: &[u32]| choices[random.usize(..choices.len())];
        let is_dynamic = pick(&[0, 1, 1, 1, 1]);
        Self {
            virtual_base: is_dynamic * pick(&[0, 30, 50, 70, 90]),
            functions: is_dynamic * pick(&[20, 60, 90, 100]),
            covariance: pick(&[0, 20, 60]),
            fields: pick(&[10, 30, 60, 90]),
            class_field: pick(&[10, 30, 70]),
            bit_field: pick(&[0, 20, 70]),
            attribute: pick(&[0, 0, 8, 25]),
            special: pick(&[0, 8, 30]),
        }
    }

    /// No class will have a table, so none needs to be constructed to make clang show one.
    fn is_plain(&self) -> bool {
        self.functions == 0
    }
}

struct Generator<'a> {
    random: Rng,
    options: &'a Options,
    odds: Odds,
    hierarchy: Hierarchy,
    layouts: Vec<Layout>,
}

impl Generator<'_> {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn access(&mut self) -> Access {
        if self.options.access && self.chance(10) {
            self.pick(&[Access::Protected, Access::Private])
        } else {
            Access::Public
        }
    }

    fn earlier_classes(&self, wanted: impl Fn(&Class, &Layout) -> bool) -> Vec<ClassId> {
        let known = self.hierarchy.classes.iter().zip(&self.layouts).enumerate();
        known
            .filter(|(_, (class, layout))| wanted(class, layout))
            .map(|(id, _)| ClassId(id))
            .collect()
    }

    fn try_to_add_class(&mut self) {
        let Hierarchy { seed, classes, .. } = &self.hierarchy;
        let mut class = Class::new(format!("H{seed}C{}", classes.len()));
        class.is_union = self.options.rich_data && self.chance(self.odds.attribute / 2);
        if !class.is_union {
            self.add_bases(&mut class);
            self.add_functions(&mut class);
        }
        self.add_data(&mut class);
        class.is_final = self.chance(5);
        if self.accept(class.clone()) == Err(ErrorKind::AmbiguousOverrider) {
            self.override_shared_functions(&mut class);
            _ = self.accept(class);
        }
    }

    fn add_bases(&mut self, class: &mut Class) {
        let careless = self.chance(10);
        let mut candidates = self.earlier_classes(|class, layout| {
            !class.is_union && (careless || !class.is_final) && layout.subobjects.len() < 16
        });
        self.random.shuffle(&mut candidates);
        candidates.truncate(self.pick(&[0, 1, 1, 1, 2, 2, 2, 3, 4]));
        for base in candidates {
            let is_virtual = self.chance(self.odds.virtual_base);
            class.bases.push(Base { class: base, is_virtual, access: self.access() });
        }
    }

    fn accept(&mut self, class: Class) -> Result<(), ErrorKind> {
        let mut classes = self.hierarchy.classes.clone();
        classes.push(class);
        let mut layouts = Vec::new();
        for &target in &self.options.targets {
            layouts = lay_out(&classes, target).map_err(|error| {
                let kind = error.kind;
                self.hierarchy.refused.push(Refusal { classes: classes.clone(), target, error });
                kind
            })?;
            if target.abi() == Abi::Msvc
                && let Some(fault) = clang_faults::find(&classes, &layouts)
            {
                self.hierarchy.set_aside.push((fault, classes));
                return Err(ErrorKind::Invalid);
            }
        }
        (self.hierarchy.classes, self.layouts) = (classes, layouts);
        Ok(())
    }
}
