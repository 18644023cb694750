//! Random member functions.

use vtabula_abi::{Class, ClassId, Layout, Method, lay_out};

use super::Generator;

/// Few names and signatures, so that unrelated bases often declare the same function.
const SIGNATURES: [&str; 4] = ["()", "()", "(int)", "(char, double) const"];
const PLAIN_NAMES: [&str; 4] = ["f", "g", "h", "i"];
/// These return pointers to classes.
const COVARIANT_NAMES: [&str; 2] = ["p", "q"];

fn same_function(a: &Method, b: &Method) -> bool {
    a.name == b.name && a.signature == b.signature
}

impl Generator<'_> {
    pub(super) fn add_functions(&mut self, class: &mut Class) {
        if !self.chance(self.odds.functions) {
            return;
        }
        let inherited = self.inherited(class);
        for _ in 0..self.pick(&[1, 1, 2, 2, 3, 5]) {
            let method = if !inherited.is_empty() && self.chance(50) {
                let overridden = self.pick(&inherited);
                Method::new(overridden.name, overridden.signature)
            } else if self.chance(15) {
                Method::virtual_destructor()
            } else {
                let is_covariant = self.options.covariance && self.chance(self.odds.covariance);
                let name = self.pick(if is_covariant { &COVARIANT_NAMES } else { &PLAIN_NAMES });
                Method { is_virtual: self.chance(85), ..Method::new(name, self.pick(&SIGNATURES)) }
            };
            self.declare(class, method, &inherited);
        }
        let first_base = class.bases.first().map(|base| &self.hierarchy.classes[base.class]);
        let usable = first_base.and_then(|base| base.methods.iter().find(|m| !m.is_destructor()));
        if let Some(name) = usable.map(|method| method.name.clone())
            && self.options.uncallable
            && self.chance(10)
        {
            class.methods.insert(0, Method::new(name, ""));
        }
    }

    /// Settles every function that more than one base overrides.
    pub(super) fn override_shared_functions(&mut self, class: &mut Class) {
        let inherited = self.inherited(class);
        for method in &inherited {
            if inherited.iter().filter(|other| same_function(method, other)).count() > 1 {
                self.declare(class, Method::new(&method.name, &method.signature), &inherited);
            }
        }
    }

    /// The virtual functions that each base subobject declares.
    fn inherited(&self, class: &Class) -> Vec<Method> {
        let classes = &self.hierarchy.classes;
        let subobjects = class.bases.iter().flat_map(|base| &self.layouts[base.class].subobjects);
        let declared = subobjects.flat_map(|subobject| {
            let (class, calls) = (subobject.class, &self.layouts[subobject.class].virtual_calls);
            calls.iter().map(move |call| vtabula_abi::Function { class, member: call.member })
        });
        declared.filter_map(|function| function.declaration(classes).cloned()).collect()
    }

    fn declare(&mut self, class: &mut Class, mut method: Method, inherited: &[Method]) {
        let declares_destructor = class.special.destructor != vtabula_abi::Special::Implicit;
        if class.methods.iter().any(|other| same_function(&method, other))
            || (method.is_destructor() && declares_destructor)
        {
            return;
        }
        let overridden: Vec<_> = inherited.iter().filter(|m| same_function(&method, m)).collect();
        if COVARIANT_NAMES.contains(&&*method.name) {
            let required: Vec<_> = overridden.iter().filter_map(|method| method.returns).collect();
            let Some(result) = self.result(class, &required) else { return };
            method.returns = Some(result);
        }
        let may_end = !method.is_destructor() && (method.is_virtual || !overridden.is_empty());
        method.is_deleted = match overridden.first() {
            // Now and then a mistake, for the engine to refuse.
            Some(first) => first.is_deleted != (may_end && self.chance(1)),
            None => may_end && self.options.uncallable && self.chance(4),
        };
        method.is_final = may_end && self.chance(4);
        method.is_pure = (may_end || method.is_virtual) && !method.is_deleted && self.chance(12);
        class.methods.push(method);
    }

    /// A class that converts to each of the `required` ones; perhaps `class` itself.
    fn result(&mut self, class: &Class, required: &[ClassId]) -> Option<ClassId> {
        let outline = |class: &Class| Class { bases: class.bases.clone(), ..Class::default() };
        let outlines: Vec<Class> =
            self.hierarchy.classes.iter().chain([class]).map(outline).collect();
        let layouts = lay_out(&outlines, self.options.targets[0]).ok()?;
        let converts = |layout: &Layout, base| {
            let found: Vec<_> = layout.subobjects_of(base).collect();
            matches!(found[..], [only] if layout.subobject(only).is_public)
        };
        let candidates: Vec<ClassId> = (0..layouts.len())
            .map(ClassId)
            .filter(|&id| required.iter().all(|&base| converts(&layouts[id], base)))
            .collect();
        let last = *candidates.last()?;
        Some(if self.chance(50) { last } else { self.pick(&candidates) })
    }
}
