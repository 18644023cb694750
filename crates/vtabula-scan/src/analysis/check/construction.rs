//! Virtual calls on an object that is being constructed or destroyed.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::finding::{CheckReport, Finding, Rule};
use super::purposes::{Purpose, Purposes};
use super::tracer::{Call, Object, Target, Tracer};
use crate::analysis::hierarchy::{BaseView, Hierarchy};
use crate::analysis::words::listed;
use crate::code::{Origin, Program, Sweep, Use};
use crate::demangle::demangle;
use crate::model::{Address, ClassId, Language, Slot, SlotKind};
use crate::names::{constructed_class, is_standard_cpp, split_method, without_parameters};

/// How many places a finding lists.
const MOST_SITES: usize = 4;
/// For how many addresses it is remembered whether they matter. A browser refers to millions.
const MOST_REMEMBERED: usize = 1 << 18;

pub(super) fn check(
    program: &Program<'_, '_>,
    hierarchy: &Hierarchy<'_>,
    report: &mut CheckReport,
) {
    let mut tracer = Tracer::new(program);
    let classifier = Classifier { program, hierarchy };
    // Each finding, with the routes that its evidence lists.
    let mut findings: BTreeMap<_, (Finding, BTreeSet<String>)> = BTreeMap::new();
    for function in candidates(program, hierarchy, &mut tracer.purposes) {
        for call in tracer.after_setting_vptrs(function) {
            let Some(finding) = classifier.finding(function, &call) else { continue };
            let class = finding.class.map(|class| hierarchy.model.class(class));
            if class.is_some_and(|class| class.imported || is_standard_cpp(&class.name)) {
                continue;
            }
            let route = classifier.route(function, &call);
            let site = program.image.file_address(call.site);
            let key =
                (finding.rule, finding.type_name.clone(), finding.class, finding.message.clone());
            let (merged, routes) = findings.entry(key).or_insert((finding, BTreeSet::new()));
            if routes.len() < MOST_SITES && routes.insert(route.clone()) {
                merged.evidence.push(format!("{route} at {site:#x}"));
            }
        }
    }
    report.findings.extend(findings.into_values().map(|(finding, _)| finding));
}

/// The functions that may set an abstract class's vptr or call the pure virtual handler, and the
/// constructors and destructors that set any vptr.
fn candidates(
    program: &Program<'_, '_>,
    hierarchy: &Hierarchy<'_>,
    purposes: &mut Purposes<'_, '_>,
) -> BTreeSet<Address> {
    #[derive(Clone, Copy, PartialEq)]
    enum Interest {
        None,
        IfConstructor,
        Always,
    }
    let mut interests = FxHashMap::default();
    let mut interest_in = |target: Address| {
        if interests.len() == MOST_REMEMBERED {
            interests.clear();
        }
        *interests.entry(target).or_insert_with(|| {
            let indirect =
                program.image.pointer_at(target).filter(|_| program.table_at(target).is_none());
            let target = indirect
                .and_then(|pointer| program.address_of(pointer))
                .unwrap_or_else(|| program.callee(target));
            match program.table_at(target).map(|(table, _)| table) {
                Some(table) if table.class.is_some_and(|class| hierarchy.is_abstract(class)) => {
                    Interest::Always
                }
                Some(table) if table.language == Language::Cpp => Interest::IfConstructor,
                None if purposes.is_pure_handler(target) => Interest::Always,
                _ => Interest::None,
            }
        })
    };
    let mut sites = Vec::new();
    // A function without an unwind entry or a symbol starts where something calls it.
    let (mut unlisted, lacks_ends) = (BTreeSet::new(), program.image.lacks_function_ends());
    let mut sweep = Sweep::generous(program);
    for run in program.code_runs() {
        for reference in sweep.run(&run) {
            match interest_in(reference.to) {
                Interest::None => {}
                interest => sites.push((reference.from, interest)),
            }
            if reference.kind == Use::Call
                && (lacks_ends || program.image.function_at(reference.to).is_none())
            {
                unlisted.insert(reference.to);
            }
        }
    }

    let mut found = BTreeSet::new();
    for (site, interest) in sites {
        let listed = program.image.function_at(site).map(|function| function.start);
        let function = listed.max(unlisted.range(..=site).next_back().copied());
        let Some(function) = function else { continue };
        let is_stub = program.callee(function) != function || is_stub_section(program, function);
        if !is_stub
            && (interest == Interest::Always
                || purposes.of(function) == Purpose::ConstructorOrDestructor)
        {
            found.insert(function);
        }
    }
    found
}

fn is_stub_section(program: &Program<'_, '_>, address: Address) -> bool {
    program
        .image
        .section_at(address)
        .is_some_and(|section| section.name.starts_with(".plt") || section.name.contains("stub"))
}

struct Classifier<'h, 'a, 'f> {
    program: &'a Program<'a, 'f>,
    hierarchy: &'h Hierarchy<'a>,
}

impl Classifier<'_, '_, '_> {
    /// What a call from `function` amounts to.
    fn finding(&self, function: Address, call: &Call<'_>) -> Option<Finding> {
        let hierarchy = self.hierarchy;
        let constructs = |class: ClassId| {
            self.constructed_classes(function).any(|constructed| constructed == class)
        };
        let Some(Object { place, table, point }) = call.object else {
            // The compiler left out the store to the vptr. Only the function's name tells the
            // class.
            let class = self.constructed_classes(function).next();
            return (call.target == Target::PureHandler).then(|| self.pure_call(class, None, call));
        };

        let class = table.class?;

        let mut slots = table.slots_at(point).iter().enumerate();
        let (index, slot) = match call.target {
            Target::PureHandler => {
                // The slot is known if there is only one that it can be.
                let mut pure = slots.filter(|(_, slot)| slot.kind == SlotKind::Pure);
                match (pure.next(), pure.next()) {
                    (Some(only), None) => only,
                    _ => return Some(self.pure_call(Some(class), None, call)),
                }
            }
            Target::Slot(address) => {
                slots.find(|(_, slot)| table.location_of(slot.offset) == address)?
            }
            // In a helper, a direct call to a virtual method was written as one.
            Target::Function(_) if !call.helpers.is_empty() => return None,
            Target::Function(target) => slots.find(|(_, slot)| {
                slot.kind == SlotKind::Method
                    && slot.target == Some(target)
                    && slot.shared.is_none()
            })?,
        };

        let overriders =
            point.class.into_iter().flat_map(|owner| hierarchy.overriders(owner, index, slot));
        let is_below =
            |view: &BaseView<'_>| hierarchy.descendants(class).binary_search(&view.class).is_ok();
        let overriders: Vec<BaseView<'_>> = overriders.filter(is_below).collect();
        if slot.kind == SlotKind::Pure {
            let mut overrides = overriders.iter().filter_map(|view| view.slots.get(index));
            let name = overrides
                .find(|slot| slot.kind == SlotKind::Method)
                .and_then(|slot| slot.name.as_deref());
            return Some(self.pure_call(Some(class), Some((index, name)), call));
        }

        let is_direct = matches!(call.target, Target::Function(_));
        if place.origin() != Some(Origin::THIS)
            || slot.kind.is_destructor()
            || is_direct && overriders.is_empty()
            || !constructs(class)
        {
            return None;
        }
        let (name, method) = (hierarchy.name(class), describe(index, slot));
        // A class may only inherit the override.
        let defining_class = |view: &BaseView<'_>| -> String {
            let function = view.slots.get(index).and_then(|slot| slot.name.as_deref());
            function
                .and_then(split_method)
                .map_or(hierarchy.name(view.class), |(class, _)| class)
                .into()
        };
        let defining_classes: BTreeSet<String> = overriders.iter().map(defining_class).collect();
        let overriding = listed(defining_classes.iter().map(String::as_str));
        // Calls of methods that nothing overrides are one finding for the class.
        let what = match overriders.len() {
            0 if hierarchy.model.class(class).bases.is_none() => "virtual methods on `this`: an override in a subclass would not run".into(),
            0 => "virtual methods on `this`: nothing in this file overrides them, and an override would not run".into(),
            _ => format!("the virtual method {method} on `this`: the override in {overriding} does not run"),
        };
        let finding = Finding {
            message: format!("a constructor or destructor of `{name}` calls {what}"),
            fix: "If this class's own version is meant, call a non-virtual helper; otherwise make \
                  the call on the finished object."
                .into(),
            ..Finding::of_class(
                Rule::VirtualCallInConstructor,
                hierarchy.model,
                class,
                overriders.len(),
            )
        };
        Some(finding)
    }

    /// `slot` is the pure slot's index, and the name of a function that overrides it.
    fn pure_call(
        &self,
        class: Option<ClassId>,
        slot: Option<(usize, Option<&str>)>,
        call: &Call<'_>,
    ) -> Finding {
        let name = class.map(|class| self.hierarchy.name(class));
        let owner = name.map_or("an inlined constructor or destructor".into(), |name| {
            format!("a constructor or destructor of `{name}`")
        });
        let method = match slot {
            Some((index, Some(name))) => {
                format!("the pure virtual method in slot number {index}, which `{name}` overrides")
            }
            Some((index, None)) => format!("the pure virtual method in slot number {index}"),
            None => "a pure virtual method".into(),
        };
        let (rule, message) = if call.is_avoidable {
            let message = format!(
                "{owner} calls a helper that, on some of its paths, calls {method}; the code does \
                 not show whether such a path is taken then"
            );
            (Rule::VirtualCallInConstructor, message)
        } else {
            let message = format!("{owner} calls {method}: the program aborts there");
            (Rule::PureVirtualInConstructor, message)
        };
        let subclasses = class.map_or(0, |class| self.hierarchy.descendants(class).len());
        Finding {
            message,
            fix: "Make the call on the finished object, or from the subclass's own constructor or \
                  destructor."
                .into(),
            class,
            ..Finding::new(rule, name, subclasses)
        }
    }

    /// The classes that a function constructs or destroys, by its names.
    fn constructed_classes(&self, function: Address) -> impl Iterator<Item = ClassId> {
        let names = self.program.names_at(function).filter_map(demangle);
        names.filter_map(|name| self.hierarchy.named(constructed_class(&name)?))
    }

    /// The functions that lead to a call.
    fn route(&self, function: Address, call: &Call<'_>) -> String {
        let program = self.program;
        let name = |&function: &Address| match program.name_at(function) {
            Some(name) => format!("`{}`", without_parameters(&name)),
            None => format!("the function at {:#x}", program.image.file_address(function)),
        };
        let functions: Vec<String> = [function].iter().chain(&call.helpers).map(name).collect();
        let how = match call.target {
            Target::Slot(slot) => &match program
                .slot_at(slot)
                .filter(|(_, slot)| slot.kind == SlotKind::Method)
                .and_then(|(_, slot)| slot.name.as_ref())
            {
                Some(method) => format!("calls `{method}` through the vptr"),
                None => "calls through the vptr".into(),
            },
            Target::Function(_) => "calls the method directly",
            Target::PureHandler => "calls the runtime's pure virtual handler",
        };
        format!("{} {how}", functions.join(" -> "))
    }
}

fn describe(index: usize, slot: &Slot) -> String {
    slot.name.as_ref().map_or_else(|| format!("in slot number {index}"), |name| format!("`{name}`"))
}
