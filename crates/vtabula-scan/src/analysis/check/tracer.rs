//! Follows a function, and the helpers that it hands its objects to, for calls through known vptrs.
//!
//! Each instruction is run once, in the state of the first path that reaches it. So every call
//! that is found lies on a path through the code, and the work is linear.

use rustc_hash::FxHashSet;

use super::purposes::{Purpose, Purposes};
use crate::code::{Cpu, Flow, Origin, Program, State, Value};
use crate::model::{Address, AddressPoint, Language, SlotKind, Vtable};

/// How many helpers deep a call is followed.
const MOST_HELPERS: usize = 6;
/// How many instructions of helpers are run for one function.
const HELPER_INSTRUCTIONS: usize = 10_000;
/// How many untaken branches are kept at once.
const PENDING_BRANCHES: usize = 4096;

/// What a call reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    /// The function in the slot at this address, by way of the vptr.
    Slot(Address),
    /// This function, directly.
    Function(Address),
    /// The runtime's handler for pure virtual calls, which the compiler has seen to be the target.
    PureHandler,
}

/// An object whose vptr is known.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub place: Value,
    pub table: &'a Vtable,
    pub point: &'a AddressPoint,
}

impl Object<'_> {
    fn vptr(self) -> Address {
        self.table.location_of(self.point.offset)
    }

    fn is_in(self, state: &State) -> bool {
        state.remembered(self.place) == Some(Value::Address(self.vptr()))
    }
}

pub(super) struct Call<'a> {
    /// The address of the instruction.
    pub site: Address,
    pub target: Target,
    pub object: Option<Object<'a>>,
    /// The helpers on the way, outermost first.
    pub helpers: Vec<Address>,
    /// Whether one of those helpers can return without making the call.
    pub is_avoidable: bool,
}

pub(super) struct Tracer<'a, 'f> {
    pub purposes: Purposes<'a, 'f>,
    program: &'a Program<'a, 'f>,
    cpu: Cpu<'a, 'f>,
    calls: Vec<Call<'a>>,
    helpers: Vec<Address>,
    helper_instructions: usize,
    /// Whether the vptrs of `this` are known to outlast calls that are not followed.
    owns_this: bool,
}

impl<'a, 'f> Tracer<'a, 'f> {
    pub fn new(program: &'a Program<'a, 'f>) -> Self {
        Self {
            purposes: Purposes::new(program),
            program,
            cpu: Cpu::new(program),
            calls: Vec::new(),
            helpers: Vec::new(),
            helper_instructions: 0,
            owns_this: false,
        }
    }

    /// The calls that a function and its helpers make on objects whose vptr it has set.
    pub fn after_setting_vptrs(&mut self, function: Address) -> Vec<Call<'a>> {
        self.owns_this = self.purposes.of(function) == Purpose::ConstructorOrDestructor;
        self.helper_instructions = HELPER_INSTRUCTIONS;
        let entry = self.cpu.method_entry();
        self.walk(function, entry);
        std::mem::take(&mut self.calls)
    }

    /// The addresses of the slots that a method itself calls through, given its object's vptr.
    pub fn slots_called_on_this(&mut self, method: Address, vptr: Address) -> Vec<Address> {
        let mut state = self.cpu.method_entry();
        state.store(Origin::THIS.at(0), self.program.word, Value::Address(vptr));
        self.owns_this = true;
        self.helper_instructions = 0;
        self.walk(method, state);
        let slot =
            |call: Call<'_>| if let Target::Slot(slot) = call.target { Some(slot) } else { None };
        self.calls.drain(..).filter_map(slot).collect()
    }

    /// Runs a function. Gives `None` if it cannot return, or else the objects that keep their
    /// class.
    fn walk(&mut self, function: Address, entry: State) -> Option<Vec<Object<'a>>> {
        let mut kept = self.objects(&entry);
        let mut returns = false;
        // The state is `None` where the rest of a path is not followed.
        let mut leave = |state: Option<&State>| {
            kept.retain(|object| state.is_some_and(|state| object.is_in(state)));
            returns = true;
        };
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
                            None if pending.len() == PENDING_BRANCHES
                                || !self.is_own_code(target) =>
                            {
                                leave(None);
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
                        if !self.call(site, target, entry, &mut state) || self.starts_function(next)
                        {
                            break;
                        }
                        self.cpu.leave(&mut state);
                        next
                    }
                    Flow::Jump(Value::Address(target))
                        if self.is_own_code(target) && !self.starts_function(target) =>
                    {
                        target
                    }
                    // A tail call, or a `switch`, whose cases are not followed.
                    Flow::Jump(target) => {
                        if self.call(site, target, state.clone(), &mut state) {
                            leave(
                                matches!(target, Value::Address(_) | Value::Slot(_))
                                    .then_some(&state),
                            );
                        }
                        break;
                    }
                    Flow::Return => {
                        leave(Some(&state));
                        break;
                    }
                    Flow::Stop => break,
                };
            }
        }
        returns.then_some(kept)
    }

    fn starts_function(&self, address: Address) -> bool {
        self.program.image.function_at(address).is_some_and(|function| function.start == address)
            || self.purposes.is_pure_handler(address)
    }

    /// Whether there is code at the address, other than a linker's stub.
    fn is_own_code(&self, address: Address) -> bool {
        self.program.code_at(address).is_some() && self.program.callee(address) == address
    }

    /// Whether a branch is taken, where that follows from the object's class alone.
    fn decide(&mut self, site: Address, state: &State, if_equal: Option<bool>) -> Option<bool> {
        let if_equal = if_equal?;
        let are_equal = match state.compared? {
            // GCC tests a slot against the likeliest function, and has that function inline.
            (Value::Slot(slot), Value::Address(guess))
            | (Value::Address(guess), Value::Slot(slot)) => {
                let is_right = self.program.slot_at(slot)?.1.target == Some(guess);
                if is_right {
                    self.record(site, Target::Slot(slot), self.object_with(state, slot));
                }
                is_right
            }
            (pointer, Value::Number(0))
                if self.object(pointer, state.remembered(pointer)?).is_some() =>
            {
                false
            }
            _ => return None,
        };
        Some(are_equal == if_equal)
    }

    /// Records a call, follows it if it is handed an object, and updates the caller's `state`.
    /// `entry` is the state at the callee's first instruction. Tells whether it may return.
    fn call(&mut self, site: Address, target: Value, entry: State, state: &mut State) -> bool {
        let arguments = self.cpu.arguments(&entry);
        let objects = self.objects(&entry);
        let receiver = objects.iter().copied().find(|object| object.place == arguments[0]);
        let (function, purpose) = match target {
            Value::Slot(address) => {
                self.record(site, Target::Slot(address), self.object_with(&entry, address));
                match self.program.slot_at(address) {
                    Some((_, slot)) if slot.kind == SlotKind::Pure => return false,
                    Some((_, slot)) if slot.kind.is_destructor() => {
                        (None, Purpose::ConstructorOrDestructor)
                    }
                    slot => (slot.and_then(|(_, slot)| slot.target), Purpose::Other),
                }
            }
            Value::Address(address) => {
                let function = self.program.callee(address);
                if receiver.is_some() {
                    self.record(site, Target::Function(function), receiver);
                }
                (Some(function), self.purposes.of(function))
            }
            _ => (None, Purpose::Other),
        };
        match purpose {
            Purpose::NoReturn => return false,
            Purpose::PureHandler => {
                let is_abstract = |object: &Object<'_>| {
                    object.table.slots.iter().any(|slot| slot.kind == SlotKind::Pure)
                };
                let object =
                    receiver.into_iter().chain(objects.into_iter().rev()).find(is_abstract);
                self.record(site, Target::PureHandler, object);
                return false;
            }
            Purpose::ConstructorOrDestructor => {
                state.store(arguments[0], self.program.word, Value::Unknown)
            }
            Purpose::Other => {}
        }

        let is_handed = |object: &Object<'_>| {
            arguments.iter().any(|&argument| is_same_object(argument, object.place))
        };
        let helper =
            function.filter(|_| purpose == Purpose::Other && objects.iter().any(is_handed));
        let Some(kept) = helper.map_or(Some(Vec::new()), |helper| self.follow(helper, entry))
        else {
            return false;
        };
        // No call changes the class of a constructor's `this`. Any other object may be destroyed
        // and built anew.
        state.memory.retain(|&(place, value)| match self.object(place, value) {
            Some(_) if self.owns_this && place.origin() == Some(Origin::THIS) => true,
            Some(_) => kept.iter().any(|object| object.place == place),
            None => place.origin() == Some(Origin::STACK),
        });
        true
    }

    /// Like [`walk`](Self::walk), for a helper.
    fn follow(&mut self, helper: Address, entry: State) -> Option<Vec<Object<'a>>> {
        let is_beyond_limits = self.helper_instructions == 0 || self.helpers.len() == MOST_HELPERS;
        if is_beyond_limits || self.helpers.contains(&helper) || !self.is_own_code(helper) {
            return Some(Vec::new());
        }
        let first_call = self.calls.len();
        self.helpers.push(helper);
        let exit = self.walk(helper, entry);
        self.helpers.pop();
        for call in &mut self.calls[first_call..] {
            call.is_avoidable |= exit.is_some();
        }
        exit
    }

    fn record(&mut self, site: Address, target: Target, object: Option<Object<'a>>) {
        self.calls.push(Call {
            site,
            target,
            object,
            helpers: self.helpers.clone(),
            is_avoidable: false,
        });
    }

    /// The object at `place`, if the `value` there is a vptr.
    fn object(&self, place: Value, value: Value) -> Option<Object<'a>> {
        let Value::Address(vptr) = value else { return None };
        let (table, offset) = self.program.table_at(vptr)?;
        if table.language != Language::Cpp {
            return None;
        }
        let point = table.address_points.iter().find(|point| point.offset == offset)?;
        Some(Object { place, table, point })
    }

    /// In the order in which their vptrs were set.
    fn objects(&self, state: &State) -> Vec<Object<'a>> {
        state.memory.iter().filter_map(|&(place, value)| self.object(place, value)).collect()
    }

    /// The object whose vptr leads to the slot at `slot`; `this` rather than a copy of its vptr.
    fn object_with(&self, state: &State, slot: Address) -> Option<Object<'a>> {
        let (table, offset) = self.program.table_at(slot)?;
        let leads_there = |object: &Object<'_>| {
            std::ptr::eq(object.table, table) && object.point.offset <= offset
        };
        let candidates = self.objects(state).into_iter().filter(leads_there);
        candidates
            .max_by_key(|object| (object.point.offset, object.place.origin() == Some(Origin::THIS)))
    }
}

/// Whether two pointers are to one object, or to parts of one. A stack frame is many objects.
fn is_same_object(a: Value, b: Value) -> bool {
    a == b || a.origin().is_some_and(|origin| origin != Origin::STACK && Some(origin) == b.origin())
}
