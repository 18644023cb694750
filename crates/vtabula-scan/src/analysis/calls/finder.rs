//! Goes through an image's functions, and describes the virtual calls of each.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::declared::{Declared, Sightings};
use super::receivers::{Callee, Evidence, Receivers};
use super::shapes::{Languages, Shapes};
use super::{CallSite, Guess, code};
use crate::code::{IndirectCall, IndirectCalls, Parameter, Program, Reach, Transfer};
use crate::debug::functions::{Functions, Types};
use crate::model::{Address, Language, Name};

/// A call through a parameter of a Rust function. rustc often moves the load of a slot from a
/// function to its callers, which then pass the method.
struct Forwarded {
    parameter: Parameter,
    site: CallSite,
    /// Whether a caller was seen to pass what it read from a table.
    is_virtual: bool,
}

pub(super) struct Finder<'s, 'a, 'f> {
    program: &'a Program<'a, 'f>,
    languages: Languages,
    indirect_calls: IndirectCalls<'a, 'f>,
    receivers: Receivers<'s, 'a, 'f>,
    debug: Option<(&'s Functions<'a, 'f>, Types<'s, 'a, 'f>)>,
    sites: Vec<CallSite>,
    /// By the function that makes them.
    forwarded: FxHashMap<Address, Vec<Forwarded>>,
}

impl<'s, 'a, 'f> Finder<'s, 'a, 'f> {
    pub fn new(
        program: &'a Program<'a, 'f>,
        languages: Languages,
        receivers: Receivers<'s, 'a, 'f>,
        functions: Option<&'s Functions<'a, 'f>>,
    ) -> Self {
        Self {
            program,
            languages,
            indirect_calls: IndirectCalls::new(program),
            receivers,
            debug: functions.map(|functions| (functions, Types::new(functions))),
            sites: Vec::new(),
            forwarded: FxHashMap::default(),
        }
    }

    pub fn find(mut self) -> Vec<CallSite> {
        let pieces = self.program.functions_and_pieces();
        for (code, is_function) in &pieces {
            self.add_calls(code.clone(), *is_function);
        }
        if !self.forwarded.is_empty() {
            pieces.into_iter().for_each(|(code, _)| self.add_passed_methods(code));
        }
        let forwarded = self.forwarded.into_values().flatten();
        self.sites.extend(forwarded.filter(|call| call.is_virtual).map(|call| call.site));
        self.sites.sort_by_key(|site| site.location);
        self.sites
    }

    fn sightings(&self, function: Address, calls: Vec<Address>) -> Option<Sightings> {
        self.debug
            .as_ref()
            .map(|(functions, _)| Sightings::new(functions.variables(function), calls))
    }

    fn add_calls(&mut self, code: Range<Address>, is_function: bool) {
        let (program, function) = (self.program, code.start);
        let instructions = self.indirect_calls.outline(code).iter();
        let calls = instructions.filter(|instruction| instruction.transfer.is_indirect());
        let calls: Vec<Address> = calls.map(|instruction| instruction.address).collect();
        if calls.is_empty() {
            return;
        }
        let languages = self.languages.of_function(program.image, function);
        let mut seen = self.sightings(function, calls).zip(self.debug.as_ref().map(|it| &it.1));
        let trace = self.indirect_calls.run(languages.reach(), |address, state| {
            if let Some((sightings, types)) = &mut seen {
                sightings.look(program, types, address, state);
            }
        });
        seen.iter_mut().for_each(|(sightings, _)| sightings.settle(trace.provenance));
        let shapes = Shapes::new(program, &trace, languages);
        let mut name = None;
        for call in trace.calls {
            let mut site = || {
                let name = name.get_or_insert_with(|| program.name_at(function).map(Name::from));
                let function = (is_function || name.is_some()).then_some(function);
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
                declared: seen.as_ref().map(|(sightings, types)| Declared {
                    program,
                    sightings,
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

    /// Looks at what a function passes to those that call through a parameter.
    fn add_passed_methods(&mut self, code: Range<Address>) {
        let (program, function) = (self.program, code.start);
        let languages = self.languages.of_function(program.image, function);
        if !languages.has_rust() {
            return;
        }
        let calls = self.indirect_calls.outline(code).iter().filter_map(|instruction| {
            let (Transfer::Call(callee) | Transfer::Jump(callee)) = instruction.transfer else {
                return None;
            };
            let is_jump = instruction.transfer == Transfer::Jump(callee);
            self.forwarded.contains_key(&callee).then_some((instruction.address, callee, is_jump))
        });
        let calls: Vec<(Address, Address, bool)> = calls.collect();
        if calls.is_empty() {
            return;
        }
        let addresses = calls.iter().map(|&(address, ..)| address).collect();
        let mut seen = self.sightings(function, addresses).zip(self.debug.as_ref().map(|it| &it.1));
        let mut passed = Vec::new();
        let trace = self.indirect_calls.run(Reach::Whole, |address, state| {
            if let Some((sightings, types)) = &mut seen {
                sightings.look(program, types, address, state);
            }
            let Ok(index) = calls.binary_search_by_key(&address, |call| call.0) else { return };
            let (_, callee, is_jump) = calls[index];
            for (index, forwarded) in self.forwarded[&callee].iter().enumerate() {
                let value = forwarded.parameter.passed(program, state, is_jump);
                passed.push((address, callee, index, value));
            }
        });
        seen.iter_mut().for_each(|(sightings, _)| sightings.settle(trace.provenance));
        let shapes = Shapes::new(program, &trace, languages);
        for (call, callee, index, value) in passed {
            let Some(shape) = shapes.of_passed_method(value) else { continue };
            let Some(forwarded) = self.forwarded.get_mut(&callee).map(|it| &mut it[index]) else {
                continue;
            };
            if forwarded.is_virtual && forwarded.site.slot_offset != shape.slot_offset {
                forwarded.site = with_callee(forwarded.site.clone(), Callee::default());
                forwarded.site.slot_offset = None;
            } else if forwarded.site.interface.is_none() {
                let provenance = trace.provenance;
                let declared = seen.as_ref().map(|(sightings, types)| Declared {
                    program,
                    sightings,
                    types,
                    provenance,
                    call,
                });
                let evidence =
                    Evidence { shape: &shape, provenance, function, guesses: &[], declared };
                forwarded.site = CallSite {
                    language: Some(Language::Rust),
                    slot_offset: shape.slot_offset,
                    ..with_callee(forwarded.site.clone(), self.receivers.callee(&evidence))
                };
            }
            forwarded.is_virtual = true;
        }
    }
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
        guard: call.hardening,
        ..CallSite::new(image, call.code.clone())
    }
}

fn with_callee(site: CallSite, Callee { interface, method, targets }: Callee) -> CallSite {
    CallSite { interface, method, targets, ..site }
}
