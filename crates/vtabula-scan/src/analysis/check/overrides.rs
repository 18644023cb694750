//! C++ dispatch that the file's own hierarchy does not need.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::finding::{CheckReport, Finding, Rule};
use super::templates::{Templates, once_per_template};
use super::tracer::Tracer;
use crate::analysis::hierarchy::Hierarchy;
use crate::analysis::words::{count, listed};
use crate::code::Program;
use crate::image::ImageKind;
use crate::model::{Address, ClassId, Origin, Slot, SlotKind};
use crate::names::is_local_class;

pub(super) fn check(
    program: &Program<'_, '_>,
    hierarchy: &Hierarchy<'_>,
    report: &mut CheckReport,
) {
    // Debug information also knows subclasses that have no table.
    let bases = hierarchy.model.classes.iter().flat_map(|class| class.known_bases());
    let has_subclass: BTreeSet<ClassId> = bases.map(|base| base.class).collect();

    let mut rules = Rules {
        program,
        hierarchy,
        templates: Templates::new(hierarchy),
        tracer: Tracer::new(program),
    };
    let mut findings = Vec::new();
    let with_unknown_subclasses = with_unplaced_subclasses(hierarchy);
    for (id, class) in hierarchy.own_classes() {
        if class.bases.is_none() || with_unknown_subclasses.contains(&id) {
            continue;
        }
        if hierarchy.descendants(id).is_empty() {
            if !has_subclass.contains(&id) {
                findings.extend(rules.final_class(id));
            }
        } else if let Some(finding) = rules.single_implementor(id) {
            findings.push(finding);
        } else if hierarchy.has_all_views(id)
            && (class.rtti.is_some() || class.definition.is_some())
        {
            findings.extend(rules.unreplaced_methods(id));
        }
    }
    // Where gains are equal, the larger table has more calls to speed up.
    let slots = |class: ClassId| hierarchy.primary_table(class).map_or(0, |(_, slots)| slots.len());
    findings.sort_by_key(|(class, _)| (rules.is_open(*class), Reverse(slots(*class))));
    report.findings.extend(once_per_template(findings.into_iter().map(|(_, finding)| finding)));
}

/// The classes that have a subclass which the hierarchy lacks, as it was compiled without RTTI.
fn with_unplaced_subclasses(hierarchy: &Hierarchy<'_>) -> BTreeSet<ClassId> {
    let classes = hierarchy.model.classes();
    let names: BTreeSet<&str> = classes.flat_map(|(id, _)| hierarchy.inherited_from(id)).collect();
    let bases = names.into_iter().filter_map(|name| hierarchy.named(name));
    bases.flat_map(|id| hierarchy.model.ancestors(id).into_iter().chain([id])).collect()
}

struct Rules<'h, 'a, 'f> {
    program: &'a Program<'a, 'f>,
    hierarchy: &'h Hierarchy<'a>,
    templates: Templates,
    tracer: Tracer<'a, 'f>,
}

impl Rules<'_, '_, '_> {
    /// Whether other files may derive from the class.
    fn is_open(&self, class: ClassId) -> bool {
        let class = self.hierarchy.model.class(class);
        self.program.image.kind != ImageKind::Executable
            && (class.exported || self.program.is_object)
            && !is_local_class(&class.name, &class.mangled)
    }

    fn note_on_other_files(&self, class: ClassId) -> &'static str {
        if self.is_open(class) {
            "; it is visible to other files, which may derive from it"
        } else {
            ""
        }
    }

    /// The slots that the class's own methods call through on `this`, once for each call.
    fn calls_on_this(&mut self, class: ClassId) -> Vec<usize> {
        let hierarchy = self.hierarchy;
        let Some((vptr, slots)) = hierarchy.primary_table(class) else { return Vec::new() };
        let is_own = |slot: &&Slot| match slot.origin {
            Some(Origin::New | Origin::Override) => true,
            Some(Origin::Inherited) => false,
            _ => hierarchy.declares(class, slot),
        };
        let own = slots.iter().filter(|slot| slot.kind == SlotKind::Method).filter(is_own);
        let methods: BTreeSet<Address> = own.filter_map(|slot| slot.target).collect();
        let called =
            methods.into_iter().flat_map(|method| self.tracer.slots_called_on_this(method, vptr));
        let index_of = |address: Address| {
            slots.iter().position(|slot| vptr + (slot.offset - slots[0].offset) == address)
        };
        called.filter_map(index_of).collect()
    }

    fn final_class(&mut self, class: ClassId) -> Option<(ClassId, Finding)> {
        if !self.hierarchy.is_concrete(class)
            || self.templates.has_subclass(self.hierarchy.name(class))
        {
            return None;
        }
        let (name, calls) = (self.hierarchy.name(class), self.calls_on_this(class).len());
        let evidence = match calls {
            0 => "its virtual methods make no indirect call on `this`; calls through a pointer to it would gain".into(),
            _ => format!("its virtual methods make {} on `this`", count(calls, "indirect call")),
        };
        let finding = Finding {
            message: format!(
                "no class in this file derives from `{name}`{}",
                self.note_on_other_files(class)
            ),
            evidence: vec![evidence],
            fix: "Unless it is `final` already, which leaves no trace in a binary, or is meant as \
                  a base, mark it `final`."
                .into(),
            ..Finding::of_class(Rule::CouldBeFinal, self.hierarchy.model, class, calls)
        };
        Some((class, finding))
    }

    fn single_implementor(&self, class: ClassId) -> Option<(ClassId, Finding)> {
        let hierarchy = self.hierarchy;
        let is_interface = if hierarchy.has_table(class) {
            hierarchy.is_abstract(class)
        } else {
            hierarchy.may_be_polymorphic(class)
        };
        if !is_interface {
            return None;
        }
        let mut concrete =
            hierarchy.descendants(class).iter().filter(|&&id| hierarchy.is_concrete(id));
        let (Some(&only), None) = (concrete.next(), concrete.next()) else { return None };

        let (name, implementor) = (hierarchy.name(class), hierarchy.name(only));
        if self.templates.has_several_implementors(name) {
            return None;
        }
        let view =
            hierarchy.views(class).iter().find(|view| view.class == only).map(|view| view.slots);
        let slots = match hierarchy.primary_table(class) {
            Some((_, slots)) => slots,
            None => self.before_other_bases(only, view.unwrap_or_default()),
        };
        let methods = slots
            .iter()
            .filter(|slot| matches!(slot.kind, SlotKind::Method | SlotKind::Pure))
            .count();
        let evidence = match (hierarchy.has_table(class), hierarchy.is_polymorphic(class)) {
            (true, _) => "its own table has pure slots",
            (false, true) => "it has virtual methods, and no table of its own in this file",
            (false, false) => {
                "it shares that class's vptr and has no table in this file: it is a polymorphic \
                 base that is never created alone, or else an empty one"
            }
        };
        let finding = Finding {
            message: format!(
                "`{implementor}` is the only implementor of `{name}` in this file{}",
                self.note_on_other_files(class)
            ),
            evidence: vec![evidence.into()],
            fix: format!(
                "Unless the interface is there for other files, tests or compile times, use \
                 `{implementor}` directly and mark it `final`."
            ),
            ..Finding::of_class(Rule::SingleImplementor, self.hierarchy.model, class, methods)
        };
        Some((class, finding))
    }

    /// The start of one of a class's tables, up to the first function that another of them has too.
    /// What follows cannot be for the base that the table is shared with.
    fn before_other_bases<'s>(&self, class: ClassId, slots: &'s [Slot]) -> &'s [Slot] {
        let Some((_, primary)) = self.hierarchy.primary_table(class) else { return slots };
        if !std::ptr::eq(primary, slots) {
            return slots;
        }
        let all = self.hierarchy.model.vtables_of(class).flat_map(|table| &table.slots);
        let thunks = all.filter(|slot| slot.kind == SlotKind::Method && slot.thunk.is_some());
        let others: BTreeSet<_> = thunks.filter_map(|slot| slot.name.as_ref()).collect();
        let is_other = |slot: &Slot| slot.name.as_ref().is_some_and(|name| others.contains(name));
        &slots[..slots.iter().position(is_other).unwrap_or(slots.len())]
    }

    /// The findings on the class's overrides that no subclass replaces, and on the slots that it
    /// introduces and that hold one function in all its implementors.
    fn unreplaced_methods(&mut self, class: ClassId) -> Vec<(ClassId, Finding)> {
        let hierarchy = self.hierarchy;
        let name = hierarchy.name(class);
        let views = hierarchy.views(class);
        let own_table = hierarchy.primary_table(class).map(|(_, slots)| slots);
        // If the table was optimized away, the subclasses still name the methods that they inherit.
        let shortest_view = || views.iter().map(|view| view.slots).min_by_key(|slots| slots.len());
        let slots = own_table.or_else(shortest_view).unwrap_or_default();
        let concrete = views.iter().filter(|view| hierarchy.is_concrete(view.class));
        let mut implementors: Vec<&[Slot]> = concrete.map(|view| view.slots).collect();
        if hierarchy.is_concrete(class) {
            implementors.push(slots);
        }

        let inherited = self.inherited_slots(class);
        let (mut overrides, mut shared) = (Vec::new(), Vec::new());
        for (index, slot) in slots.iter().enumerate() {
            let is_unreplaced = slot.kind == SlotKind::Method
                && hierarchy.declares(class, slot)
                && hierarchy.overriders(class, index, slot).next().is_none()
                && !self.templates.is_overridden(name, index);
            // Another instance of a template may have other implementors.
            let is_pure = own_table.is_some() && slot.kind == SlotKind::Pure && !name.contains('<');
            let is_introduced = inherited.is_some_and(|inherited| index >= inherited);
            if is_introduced && implementors.len() > 1 && (is_unreplaced || is_pure) {
                shared.extend(common_method(&implementors, index));
            } else if is_unreplaced && slot.shared.is_none() {
                overrides.extend(slot.name.as_deref().map(|method| (index, method)));
            }
        }

        let mut findings = Vec::new();
        if !overrides.is_empty() {
            findings.push((class, self.final_methods(class, &overrides)));
        }
        if !shared.is_empty() {
            let tables = views.len() + usize::from(own_table.is_some());
            findings.push((class, self.shared_slots(class, &shared, implementors.len(), tables)));
        }
        findings
    }

    /// `methods` has the slot and the name of each.
    fn final_methods(&mut self, class: ClassId, methods: &[(usize, &str)]) -> Finding {
        let is_listed = |called: &usize| methods.iter().any(|(slot, _)| slot == called);
        let calls = self.calls_on_this(class).into_iter().filter(is_listed).count();
        let indirect_calls = count(calls, "indirect call");
        Finding {
            message: format!(
                "no subclass in this file overrides {} of `{}`{}",
                count(methods.len(), "method"),
                self.hierarchy.name(class),
                self.note_on_other_files(class)
            ),
            evidence: vec![
                self.subclass_evidence(class),
                format!("its virtual methods make {indirect_calls} to them on `this`"),
            ],
            methods: methods.iter().map(|&(_, method)| method.into()).collect(),
            fix:
                "Unless they are `final` already, which leaves no trace in a binary, or are meant \
                  to be overridden, mark them `final`."
                    .into(),
            ..Finding::of_class(Rule::MethodCouldBeFinal, self.hierarchy.model, class, calls)
        }
    }

    fn shared_slots(
        &self,
        class: ClassId,
        methods: &[&str],
        implementors: usize,
        tables: usize,
    ) -> Finding {
        let name = self.hierarchy.name(class);
        let entries = methods.len() * tables;
        Finding {
            message: format!(
                "all {implementors} implementors of `{name}` in this file have the same code in {}{}",
                count(methods.len(), "slot"),
                self.note_on_other_files(class)
            ),
            evidence: vec![self.subclass_evidence(class)],
            methods: methods.iter().map(|&method| method.into()).collect(),
            fix: format!(
                "Unless they are hooks for other files, make them non-virtual: in `{name}`, or in \
                 the subclass that defines them."
            ),
            ..Finding::of_class(Rule::SharedSlot, self.hierarchy.model, class, entries)
        }
    }

    fn subclass_evidence(&self, class: ClassId) -> String {
        let subclasses = self.hierarchy.descendants(class).iter();
        let names = listed(subclasses.map(|&id| self.hierarchy.name(id)));
        format!("compared with its subclasses {names}")
    }

    /// How many slots of the class's primary table its bases declare, if the file tells. An
    /// override of another base's method gets a new slot too, so with several bases it does not.
    fn inherited_slots(&self, class: ClassId) -> Option<usize> {
        match self.hierarchy.model.class(class).bases.as_deref()? {
            [] => Some(0),
            [base]
                if !base.is_virtual
                    && self
                        .hierarchy
                        .model
                        .vtables_of(class)
                        .all(|table| table.address_points.len() == 1) =>
            {
                self.hierarchy.primary_table(base.class).map(|(_, slots)| slots.len())
            }
            _ => None,
        }
    }
}

/// The name of the method at `index`, if all `tables` have the same one there.
fn common_method<'m>(tables: &[&'m [Slot]], index: usize) -> Option<&'m str> {
    let first = tables.first()?.get(index).filter(|slot| slot.kind == SlotKind::Method)?;
    let has_it = |table: &&[Slot]| table.get(index).is_some_and(|it| first.has_function_of(it));
    if tables.iter().all(has_it) { first.name.as_deref() } else { None }
}
