//! Follows a function, and the helpers that it hands its objects to, for calls through known vptrs.
//!
//! Each instruction is run once, in the state of the first path that reaches it. So every call
//! that is found lies on a path through the code, and the work is linear.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::code::{Cpu, Flow, Origin, Program, State, Value};
use crate::analysis::names::constructed_class;
use crate::demangle::demangle;
use crate::model::{Language, SlotKind};

/// How many helpers deep a call is followed.
pub(super) const MOST_HELPERS: usize = 6;
/// How many instructions of helpers are run for one function.
const HELPER_INSTRUCTIONS: usize = 10_000;
/// How many untaken branches are kept at once.
const PENDING_BRANCHES: usize = 4096;

pub(super) const PURE_HANDLERS: [&str; 3] = ["__cxa_pure_virtual", "_purecall", "__purecall"];
/// Parts of the names of functions that never return, after which unrelated code may follow.
const NO_RETURN: [&str; 12] = [
    "__throw_",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_bad_",
    "__cxa_call_",
    "_call_terminate",
    "_ZSt9terminatev",
    "_Unwind_Resume",
    "__stack_chk_fail",
    "__assert_",
    "_CxxThrowException",
    "__glibcxx_assert_fail",
];

/// What a call reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    /// The function in the slot at this address, by way of the vptr.
    Slot(u64),
    /// This function, directly.
    Function(u64),
    /// The runtime's handler for pure virtual calls, which the compiler has seen to be the target.
    PureHandler,
}

pub(super) struct Call {
    /// The address of the instruction.
    pub site: u64,
    pub target: Target,
    /// The object, and the address point that its vptr holds.
    pub object: Option<(Value, u64)>,
    /// The helpers on the way, outermost first.
    pub helpers: Vec<u64>,
    /// Whether one of those helpers can return without making the call.
    pub is_avoidable: bool,
}

/// What the symbols say of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    PureHandler,
    NoReturn,
    ConstructorOrDestructor,
    Other,
}

pub(super) struct Tracer<'a, 'f> {
    cpu: Cpu<'a, 'f>,
    purposes: FxHashMap<u64, Purpose>,
    calls: Vec<Call>,
    helpers: Vec<u64>,
    helper_instructions: usize,
    /// Whether the vptrs of `this` are known to outlast calls that are not followed.
    owns_this: bool,
}

impl<'a, 'f> Tracer<'a, 'f> {
    pub fn new(program: &'a Program<'a, 'f>) -> Self {
        let slots = program.model.vtables.iter().flat_map(|table| &table.slots);
        let handlers =
            slots.filter(|slot| slot.kind == SlotKind::Pure).filter_map(|slot| slot.target);
        Self {
            cpu: Cpu::new(program),
            purposes: handlers.map(|handler| (handler, Purpose::PureHandler)).collect(),
            calls: Vec::new(),
            helpers: Vec::new(),
            helper_instructions: 0,
            owns_this: false,
        }
    }

    /// Like comparing [`purpose`](Self::purpose), without the cost of demangling.
    pub fn is_pure_handler(&self, function: u64) -> bool {
        self.purposes.get(&function) == Some(&Purpose::PureHandler)
            || self.cpu.program.names_at(function).any(|name| PURE_HANDLERS.contains(&name))
    }

    pub fn purpose(&mut self, function: u64) -> Purpose {
        let program = self.cpu.program;
        *self.purposes.entry(function).or_insert_with(|| {
            let purposes = program.names_at(function).map(|name| match name {
                _ if PURE_HANDLERS.contains(&name) => Purpose::PureHandler,
                "abort" | "exit" => Purpose::NoReturn,
                _ if NO_RETURN.iter().any(|part| name.contains(part)) => Purpose::NoReturn,
                _ if demangle(name).is_some_and(|name| constructed_class(&name).is_some()) => {
                    Purpose::ConstructorOrDestructor
                }
                _ => Purpose::Other,
            });
            // Functions that were folded into one have a purpose only if they agree on it.
            purposes
                .reduce(|a, b| if a == b { a } else { Purpose::Other })
                .unwrap_or(Purpose::Other)
        })
    }

    /// The calls that a function and its helpers make on objects whose vptr it has set.
    pub fn after_setting_vptrs(&mut self, function: u64) -> Vec<Call> {
        self.owns_this = self.purpose(function) == Purpose::ConstructorOrDestructor;
        self.helper_instructions = HELPER_INSTRUCTIONS;
        self.walk(function, self.cpu.method_entry());
        std::mem::take(&mut self.calls)
    }

    /// The addresses of the slots that a method itself calls through, given its object's vptr.
    pub fn slots_called_on_this(&mut self, method: u64, vptr: u64) -> Vec<u64> {
        let mut state = self.cpu.method_entry();
        state.store(Origin::THIS.at(0), self.cpu.program.word, Value::Address(vptr));
        (self.owns_this, self.helper_instructions) = (true, 0);
        self.walk(method, state);
        let slots = self.calls.drain(..).map(|call| call.target);
        slots
            .filter_map(|target| if let Target::Slot(slot) = target { Some(slot) } else { None })
            .collect()
    }

    /// Runs a function. Gives `None` if it cannot return, or else the vptrs that it leaves alone.
    fn walk(&mut self, function: u64, entry: State) -> Option<Vec<(Value, u64)>> {
        let program = self.cpu.program;
        let vptrs = self.vptrs(&entry);
        let mut kept: Option<Vec<(Value, u64)>> = None;
        let mut leave_with = |state: &State| {
            let kept = kept.get_or_insert_with(|| vptrs.clone());
            kept.retain(|&(place, vptr)| state.remembered(place) == Some(Value::Address(vptr)));
        };
        let lost = State::new(program.word);
        let starts_function =
            |address| program.function_at(address).is_some_and(|extent| extent.start == address);

        let mut visited = FxHashSet::default();
        let mut pending = vec![(function, entry)];
        while let Some((mut site, mut state)) = pending.pop() {
            while visited.insert(site) {
                if !self.helpers.is_empty() {
                    let Some(left) = self.helper_instructions.checked_sub(1) else {
                        return Some(Vec::new());
                    };
                    self.helper_instructions = left;
                }
                let (next, flow) = self.cpu.step(site, &mut state);
                site = match flow {
                    Flow::Next => next,
                    Flow::Branch { target, if_equal } => {
                        match self.decide(site, &state, if_equal) {
                            Some(true) => target,
                            Some(false) => next,
                            // A conditional tail call to an import, or one branch too many.
                            None if pending.len() == PENDING_BRANCHES
                                || program.code_at(program.callee(target)).is_none() =>
                            {
                                leave_with(&lost);
                                next
                            }
                            None => {
                                pending.push((target, state.clone()));
                                next
                            }
                        }
                    }
                    Flow::Call(target) => {
                        let mut entry = state.clone();
                        self.cpu.enter(&mut entry);
                        if !self.call(site, target, entry, &mut state) || starts_function(next) {
                            break;
                        }
                        self.cpu.leave(&mut state);
                        next
                    }
                    Flow::Jump(Value::Address(target))
                        if !starts_function(target)
                            && program.function_at(site).is_some()
                            && program.code_at(target).is_some()
                            && program.callee(target) == target =>
                    {
                        target
                    }
                    // A tail call, or a `switch`, whose cases are not followed.
                    Flow::Jump(target) => {
                        if self.call(site, target, state.clone(), &mut state) {
                            leave_with(if matches!(target, Value::Address(_) | Value::Slot(_)) {
                                &state
                            } else {
                                &lost
                            });
                        }
                        break;
                    }
                    Flow::Return => {
                        leave_with(&state);
                        break;
                    }
                    Flow::Stop => break,
                };
            }
        }
        kept
    }

    /// Whether a branch is taken, where that follows from the object's class alone.
    fn decide(&mut self, site: u64, state: &State, if_equal: Option<bool>) -> Option<bool> {
        let (if_equal, program) = (if_equal?, self.cpu.program);
        let are_equal = match state.compared? {
            // GCC tests a slot against the likeliest function, and has that function inline.
            (Value::Slot(slot), Value::Address(guess))
            | (Value::Address(guess), Value::Slot(slot)) => {
                let is_right = program.slot_at(slot)?.1.target == Some(guess);
                if is_right {
                    self.record(site, Target::Slot(slot), self.object_with(state, slot));
                }
                is_right
            }
            (pointer, Value::Number(0))
                if self.vptrs(state).iter().any(|vptr| vptr.0 == pointer) =>
            {
                false
            }
            _ => return None,
        };
        Some(are_equal == if_equal)
    }

    /// Records a call, follows it if it is handed an object, and updates the caller's `state`.
    /// `entry` is the state at the callee's first instruction. Tells whether it may return.
    fn call(&mut self, site: u64, target: Value, entry: State, state: &mut State) -> bool {
        let program = self.cpu.program;
        let arguments = self.cpu.arguments(&entry);
        let vptrs = self.vptrs(&entry);
        let receiver = vptrs.iter().copied().find(|vptr| vptr.0 == arguments[0]);
        let (function, purpose) = match target {
            Value::Slot(address) => {
                self.record(site, Target::Slot(address), self.object_with(&entry, address));
                let Some((_, slot)) =
                    program.slot_at(address).filter(|(_, slot)| slot.kind != SlotKind::Pure)
                else {
                    return false;
                };
                (
                    slot.target,
                    if slot.kind.is_destructor() {
                        Purpose::ConstructorOrDestructor
                    } else {
                        Purpose::Other
                    },
                )
            }
            Value::Address(address) if self.helper_instructions > 0 || self.helpers.is_empty() => {
                let function = program.callee(address);
                if receiver.is_some() {
                    self.record(site, Target::Function(function), receiver);
                }
                (Some(function), self.purpose(function))
            }
            _ => (None, Purpose::Other),
        };
        match purpose {
            Purpose::NoReturn => return false,
            Purpose::PureHandler => {
                let is_abstract = |vptr: &(Value, u64)| {
                    let table = program.table_at(vptr.1).map(|index| &program.model.vtables[index]);
                    table.is_some_and(|table| {
                        table.slots.iter().any(|slot| slot.kind == SlotKind::Pure)
                    })
                };
                let object =
                    receiver.into_iter().chain(vptrs.iter().copied().rev()).find(is_abstract);
                self.record(site, Target::PureHandler, object);
                return false;
            }
            Purpose::ConstructorOrDestructor => {
                state.store(arguments[0], program.word, Value::Unknown);
            }
            Purpose::Other => {}
        }

        let is_handed = |place: Value| {
            let is_whole_object = place.origin() != Some(Origin::STACK);
            arguments.iter().any(|&argument| {
                argument == place
                    || is_whole_object
                        && argument.origin() == place.origin()
                        && place.origin().is_some()
            })
        };
        let helper = function.filter(|&function| {
            purpose == Purpose::Other
                && self.helper_instructions > 0
                && self.helpers.len() < MOST_HELPERS
                && !self.helpers.contains(&function)
                && program.code_at(function).is_some()
                && vptrs.iter().any(|vptr| is_handed(vptr.0))
        });
        let mut kept = Vec::new();
        if let Some(helper) = helper {
            let first_call = self.calls.len();
            self.helpers.push(helper);
            let exit = self.walk(helper, entry);
            self.helpers.pop();
            let Some(vptrs) = exit else { return false };
            self.calls[first_call..].iter_mut().for_each(|call| call.is_avoidable = true);
            kept = vptrs;
        }
        // Only a constructor or destructor changes an object's class, but any function that is handed
        // some other object may run one on it.
        for (place, vptr) in vptrs {
            let is_own = self.owns_this && place.origin() == Some(Origin::THIS);
            if !is_own && !kept.contains(&(place, vptr)) {
                state.store(place, program.word, Value::Unknown);
            }
        }
        state
            .memory
            .retain(|&(place, value)| place.origin() == Some(Origin::STACK) || self.is_vptr(value));
        true
    }

    fn record(&mut self, site: u64, target: Target, object: Option<(Value, u64)>) {
        self.calls.push(Call {
            site,
            target,
            object,
            helpers: self.helpers.clone(),
            is_avoidable: false,
        });
    }

    fn is_vptr(&self, value: Value) -> bool {
        let program = self.cpu.program;
        let Value::Address(address) = value else { return false };
        program.table_at(address).map(|index| &program.model.vtables[index]).is_some_and(|table| {
            table.language == Language::Cpp
                && table.address_points.iter().any(|point| table.location + point.offset == address)
        })
    }

    /// The places that are known to hold a vptr, and its value. The last was set last.
    fn vptrs(&self, state: &State) -> Vec<(Value, u64)> {
        let vptrs = state.memory.iter().filter_map(|&(place, value)| match value {
            Value::Address(vptr) if self.is_vptr(value) => Some((place, vptr)),
            _ => None,
        });
        vptrs.collect()
    }

    /// The object whose vptr leads to the slot at `slot`. A copy of the vptr on the stack is none.
    fn object_with(&self, state: &State, slot: u64) -> Option<(Value, u64)> {
        let program = self.cpu.program;
        let leads_there = |vptr: &(Value, u64)| {
            vptr.1 <= slot && program.table_at(vptr.1) == program.table_at(slot)
        };
        let candidates = self.vptrs(state).into_iter().filter(leads_there);
        candidates.max_by_key(|(place, vptr)| (*vptr, place.origin() == Some(Origin::THIS)))
    }
}
