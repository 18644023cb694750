//! Goes through an image's functions, and describes the virtual calls of each.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::declared::{Declared, VariableValues};
use super::receivers::{Callee, Evidence, Receivers};
use super::shapes::{Languages, Shapes};
use super::{CallSite, Guess, SlotIndex, code};
use crate::code::{
    CodeRun, IndirectCall, IndirectCalls, Parameter, Program, Reach, SpecialCallees, Transfer,
    in_parallel,
};
use crate::debug::functions::{Functions, Types};
use crate::demangle::{demangle, is_cpp, is_rust, itanium};
use crate::model::{Address, Language, Name};

/// A call through a parameter of a Rust function. rustc often moves the load of a slot from a
/// function to its callers, which then pass the method.
struct Forwarded {
    parameter: Parameter,
    site: CallSite,
    /// Whether a caller was seen to pass what it read from a table.
    is_virtual: bool,
}

/// By the function that makes them.
type ForwardedCalls = FxHashMap<Address, Vec<Forwarded>>;

/// A method that a caller passes for one of a function's forwarded calls.
struct Passed {
    function: Address,
    /// Which of the function's forwarded calls it is for.
    index: usize,
    slot_offset: Option<u64>,
    callee: Callee,
}

pub(super) fn find<'a, 'f>(
    program: &'a Program<'a, 'f>,
    languages: Languages,
    index: &SlotIndex<'a>,
    functions: Option<&Functions<'a, 'f>>,
) -> Vec<CallSite> {
    let (pieces, special) = (program.functions_and_pieces(), SpecialCallees::new(program));
    let finder = || Finder {
        program,
        languages,
        indirect_calls: IndirectCalls::new(program, &special),
        receivers: Receivers::new(program, index),
        debug: functions.map(|functions| (functions, Types::new(functions))),
        sites: Vec::new(),
        forwarded: ForwardedCalls::default(),
    };
    let (mut sites, mut forwarded) = (Vec::new(), ForwardedCalls::default());
    let parts = in_parallel(&pieces, |pieces| {
        let mut finder = finder();
        for piece in pieces {
            finder.add_calls(piece);
        }
        (finder.sites, finder.forwarded)
    });
    for (part_sites, part_forwarded) in parts {
        sites.extend(part_sites);
        forwarded.extend(part_forwarded);
    }

    let callers = if forwarded.is_empty() { &[][..] } else { &pieces };
    let passed = in_parallel(callers, |pieces| {
        let mut finder = finder();
        let passed =
            pieces.iter().flat_map(|piece| finder.passed_methods(piece.range.clone(), &forwarded));
        passed.collect::<Vec<Passed>>()
    });
    for passed in passed.into_iter().flatten() {
        if let Some(calls) = forwarded.get_mut(&passed.function) {
            calls[passed.index].add(passed);
        }
    }
    sites.extend(
        forwarded.into_values().flatten().filter(|call| call.is_virtual).map(|call| call.site),
    );
    sites.sort_by_key(|site| site.location);
    sites
}

impl Forwarded {
    fn add(&mut self, Passed { slot_offset, callee, .. }: Passed) {
        let site = self.site.clone();
        if self.is_virtual && site.slot_offset != slot_offset {
            self.site = CallSite { slot_offset: None, ..with_callee(site, Callee::default()) };
        } else if site.interface.is_none() {
            self.site = CallSite {
                language: Some(Language::Rust),
                slot_offset,
                ..with_callee(site, callee)
            };
        }
        self.is_virtual = true;
    }
}

/// Works through a part of the image.
struct Finder<'s, 'a, 'f> {
    program: &'a Program<'a, 'f>,
    languages: Languages,
    indirect_calls: IndirectCalls<'s, 'a, 'f>,
    receivers: Receivers<'s, 'a, 'f>,
    debug: Option<(&'s Functions<'a, 'f>, Types<'s, 'a, 'f>)>,
    sites: Vec<CallSite>,
    forwarded: ForwardedCalls,
}

impl Finder<'_, '_, '_> {
    /// `None` without DWARF, and for folded functions: it describes only one of them.
    fn variable_values(&self, function: Address, calls: Vec<Address>) -> Option<VariableValues> {
        let (functions, _) = self.debug.as_ref().filter(|_| !is_folded(self.program, function))?;
        Some(VariableValues::new(functions.variables(function), calls))
    }

    fn add_calls(&mut self, code: &CodeRun) {
        let (program, function) = (self.program, code.range.start);
        let instructions = self.indirect_calls.outline(code.range.clone()).iter();
        let calls = instructions.filter(|instruction| instruction.transfer.is_indirect());
        let calls: Vec<Address> = calls.map(|instruction| instruction.address).collect();
        if calls.is_empty() {
            return;
        }
        let languages = self.languages.of_function(program.image, function);
        let mut variables =
            self.variable_values(function, calls).zip(self.debug.as_ref().map(|it| &it.1));
        let trace = self.indirect_calls.run(languages.reach(), |address, state| {
            if let Some((values, types)) = &mut variables {
                values.observe(program, types, address, state);
            }
        });
        if let Some((values, _)) = &mut variables {
            values.resolve_merges(trace.provenance);
        }
        let shapes = Shapes::new(program, &trace, languages);
        let mut name = None;
        for call in trace.calls {
            let mut site = || {
                let name = name.get_or_insert_with(|| program.name_at(function).map(Name::from));
                let function = (code.is_function || name.is_some()).then_some(function);
                unknown_site(program, function, name.clone(), call)
            };
            let Some(shape) = shapes.of(call) else {
                if let Some(parameter) = shapes.parameter(call) {
                    let forwarded = Forwarded { parameter, site: site(), is_virtual: false };
                    self.forwarded.entry(function).or_default().push(forwarded);
                }
                continue;
            };
            let (site, guesses) = (site(), shapes.guesses(&shape, call));
            let callee = self.receivers.callee(&Evidence {
                shape: &shape,
                provenance: trace.provenance,
                function,
                guesses: &guesses,
                declared: variables.as_ref().map(|(values, types)| Declared {
                    program,
                    values,
                    types,
                    provenance: trace.provenance,
                    call: call.code.start,
                }),
            });
            let guess = |&(branch, function): &(Address, Address)| Guess {
                branch: program.image.file_address(branch),
                target: code::target(program, function),
            };
            self.sites.push(CallSite {
                language: Some(shape.language),
                slot_offset: shape.slot_offset,
                guesses: guesses.iter().map(guess).collect(),
                ..with_callee(site, callee)
            });
        }
    }

    /// What a function passes to those that call through a parameter.
    fn passed_methods(&mut self, code: Range<Address>, forwarded: &ForwardedCalls) -> Vec<Passed> {
        let (program, function) = (self.program, code.start);
        let languages = self.languages.of_function(program.image, function);
        if !languages.has_rust() {
            return Vec::new();
        }
        let calls = self.indirect_calls.outline(code).iter().filter_map(|instruction| {
            let (Transfer::Call(callee) | Transfer::Jump(callee)) = instruction.transfer else {
                return None;
            };
            let is_jump = instruction.transfer == Transfer::Jump(callee);
            forwarded.contains_key(&callee).then_some((instruction.address, callee, is_jump))
        });
        let calls: Vec<(Address, Address, bool)> = calls.collect();
        if calls.is_empty() {
            return Vec::new();
        }
        let addresses = calls.iter().map(|&(address, ..)| address).collect();
        let mut variables =
            self.variable_values(function, addresses).zip(self.debug.as_ref().map(|it| &it.1));
        let mut passed = Vec::new();
        let trace = self.indirect_calls.run(Reach::Whole, |address, state| {
            if let Some((values, types)) = &mut variables {
                values.observe(program, types, address, state);
            }
            let Ok(found) = calls.binary_search_by_key(&address, |call| call.0) else { return };
            let (_, callee, is_jump) = calls[found];
            for (index, forwarded) in forwarded[&callee].iter().enumerate() {
                let value = forwarded.parameter.passed(program, state, is_jump);
                passed.push((address, callee, index, value));
            }
        });
        if let Some((values, _)) = &mut variables {
            values.resolve_merges(trace.provenance);
        }
        let shapes = Shapes::new(program, &trace, languages);
        let methods = passed.into_iter().filter_map(|(call, forwarder, index, value)| {
            let (shape, provenance) = (shapes.of_passed_method(value)?, trace.provenance);
            let declared = variables.as_ref().map(|(values, types)| Declared {
                program,
                values,
                types,
                provenance,
                call,
            });
            let evidence = Evidence { shape: &shape, provenance, function, guesses: &[], declared };
            let callee = self.receivers.callee(&evidence);
            Some(Passed { function: forwarder, index, slot_offset: shape.slot_offset, callee })
        });
        methods.collect()
    }
}

/// Whether several functions have this address. One C++ constructor or destructor has several
/// symbols, while the instances of a Rust function can differ in their hash alone.
fn is_folded(program: &Program<'_, '_>, function: Address) -> bool {
    let mut symbols = program.names_at(function).filter(|&it| is_cpp(it) || is_rust(it));
    let Some(first) = symbols.next() else { return false };
    let cpp_name = |symbol| demangle(itanium::without_suffix(symbol)).filter(|_| is_cpp(symbol));
    symbols.any(|other| cpp_name(other).is_none_or(|name| Some(name) != cpp_name(first)))
}

/// A site of which only the place is known.
fn unknown_site(
    program: &Program<'_, '_>,
    function: Option<Address>,
    name: Option<Name>,
    call: &IndirectCall,
) -> CallSite {
    let image = program.image;
    CallSite {
        function: name,
        function_address: function.map(|function| image.file_address(function)),
        is_tail_call: call.is_jump,
        in_loop: call.is_in_loop,
        guard: call.guard,
        ..CallSite::new(image, call.code.clone())
    }
}

fn with_callee(site: CallSite, Callee { interface, method, targets }: Callee) -> CallSite {
    CallSite { interface, method, targets, ..site }
}
