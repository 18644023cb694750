//! How a function is called: its declaration, put in the terms of [`vtabula_abi::rules::calls`].

use syn::Type;
use vtabula_abi::rules::calls::{Callee, Convention, Lowering, Obstacle, Signature, Struct, Value};
use vtabula_abi::rules::{Constructor, OwnMembers, Triviality};
use vtabula_abi::{self as abi, ClassId, Extent, Primitive, Target};

use super::uncertain_result::UncertainResult;
use crate::cpp::program::Program;
use crate::cpp::scope::Scope;
use crate::cpp::syntax::{Function, FunctionKind};
use crate::cpp::types::{Passing, argument_of, unmarked};

/// Which code a call enters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The C++ function itself, or an override in its slot.
    Direct,
    Shim,
    /// The function in the slot or a closure, by way of `vtabula/calls.h`.
    Bridge,
}

impl Route {
    /// The route of a call from Rust.
    pub fn of(function: &Function) -> Self {
        if function.options.shim.is_some() { Self::Shim } else { Self::of_slot(function) }
    }

    /// The route of an override, and of a call that takes no shim.
    pub fn of_slot(function: &Function) -> Self {
        if function.options.bridge.is_some() { Self::Bridge } else { Self::Direct }
    }
}

impl Function {
    /// What the callee returns. A constructor, and a shim that catches, give theirs through a pointer.
    pub fn returned(&self, route: Route) -> Option<&Type> {
        let is_given_a_place = self.is_constructor() || route == Route::Shim && self.throws;
        self.result.as_ref().filter(|_| !is_given_a_place)
    }
}

/// The most bytes that ARM64 passes in floating-point registers: four `double`s.
const MOST_BYTES_OF_FLOATS: u64 = 32;

impl Program {
    /// The call in Rust's terms, or why there is no right one and what the user can do.
    pub fn lower<'f>(
        &self,
        owner: Option<ClassId>,
        function: &'f Function,
        route: Route,
    ) -> Result<&'f Lowering, &'f str> {
        let known = &function.lowerings[route as usize];
        known
            .get_or_init(|| self.compute_lowering(owner, function, route))
            .as_ref()
            .map_err(String::as_str)
    }

    fn compute_lowering(
        &self,
        owner: Option<ClassId>,
        function: &Function,
        route: Route,
    ) -> Result<Lowering, String> {
        let scope = self.scope(owner);
        let types = function.parameters.iter().map(|(_, ty)| ty);
        let result = function.returned(route);

        let mut records = types.clone().chain(result).filter_map(|ty| scope.record(ty));
        let may_be_trivial = |&id: &ClassId| !self.record(id).is_plain && !self.is_nontrivial(id);
        if route == Route::Direct
            && let Some(id) = records.find(may_be_trivial)
        {
            return Err(format!(
                "nothing shows that `{}` is non-trivial for calls: declare its destructor, mark it \
                 `nontrivial`, make it a `#[repr(C)]` struct, or use {}",
                self.record(id).name.ident,
                workaround(function)
            ));
        }

        let mut arguments = types.clone().filter_map(|ty| scope.record(unmarked(ty)));
        if route == Route::Direct && arguments.any(|id| self.is_passed_as_one_byte(id)) {
            let workaround = workaround(function);
            return Err(format!(
                "MSVC passes an empty class so aligned as one byte: use {workaround}"
            ));
        }

        let is_shim = route == Route::Shim;
        let is_method = function.has_receiver() || function.is_constructor();
        // A shim's `error`, `self`, and the place of a result that `result` leaves out.
        let leading = [
            function.throws,
            function.has_receiver(),
            function.result.is_some() && result.is_none(),
        ];
        let leading = if is_shim { leading.into_iter().map(usize::from).sum() } else { 0 };
        let mut parameters = vec![Value::Scalar(Primitive::Pointer); leading];
        parameters.extend(types.map(|ty| self.value(scope, ty)));
        let mut result = result.map(|ty| self.value(scope, ty));
        if let Some(Value::Struct(result)) = &mut result
            && self.uncertain_result(owner, function, route)
                == Some(UncertainResult::MayBeAggregate)
        {
            // The expansion has rustc confirm that it makes no difference.
            result.is_aggregate = Some(false);
        }
        let signature = Signature {
            callee: match route {
                Route::Shim => Callee::Shim,
                Route::Bridge => Callee::Bridge,
                Route::Direct if is_method => Callee::Method,
                Route::Direct => Callee::Free,
            },
            convention: convention(function),
            parameters,
            result,
        };
        let advise = |obstacle| format!("{obstacle}: {}", advice(function, leading, obstacle));
        let mut lowering = signature.lower(self.target).map_err(advise)?;
        lowering.arguments.drain(..leading);
        Ok(lowering)
    }

    fn value(&self, scope: Scope<'_>, ty: &Type) -> Value {
        let record = scope.record(unmarked(ty));
        let layout = record.and_then(|id| self.try_layout(id));
        match self.passing(scope, ty) {
            Passing::Scalar => Value::Scalar(scope.number(ty).unwrap_or(Primitive::Pointer)),
            Passing::Unique => {
                Value::Class { size: self.target.pointer_size(), has_trivial_copy: Some(false) }
            }
            Passing::Object => match record.zip(layout) {
                Some((id, layout)) => {
                    Value::Class { size: layout.size, has_trivial_copy: self.has_trivial_copy(id) }
                }
                // The expansion has rustc confirm that such a class is passed by address.
                None => Value::Class { size: u64::MAX, has_trivial_copy: None },
            },
            Passing::Plain => Value::Struct(Struct {
                extent: layout.map(|layout| Extent { size: layout.size, align: layout.align }),
                may_be_all_floats: record.is_none_or(|id| self.may_be_all_floats(id)),
                is_aggregate: self.is_aggregate(scope, ty),
            }),
        }
    }

    /// Whether MSVC treats a plain struct as an aggregate. `None` if the declarations do not show it.
    pub fn is_aggregate(&self, scope: Scope<'_>, ty: &Type) -> Option<bool> {
        let (scope, ty) = scope.resolve(ty);
        let record = scope.record(unmarked(ty));
        let misses_registers = self.target == Target::I686_MSVC
            && record.is_some_and(|id| self.has_field_of_no_register_size(id));
        if misses_registers || argument_of(ty, "NonAggregate").is_some() {
            Some(false)
        } else if argument_of(ty, "Aggregate").is_some() {
            Some(true)
        } else {
            self.record(record?).options.is_aggregate
        }
    }

    /// Whether an argument of the class takes one register, where its bytes would take two.
    fn is_passed_as_one_byte(&self, id: ClassId) -> bool {
        self.target == Target::AARCH64_MSVC
            && self.record(id).options.has_trivial_copy == Some(true)
            && self.try_layout(id).is_some_and(|layout| layout.is_empty && layout.size == 16)
    }

    fn may_be_all_floats(&self, id: ClassId) -> bool {
        let is_integer = |field: &abi::Field| {
            matches!(field.ty.elements().0, abi::Type::Primitive(primitive)
                if !matches!(primitive, Primitive::Float | Primitive::Double))
        };
        let mut fields =
            self.class_and_contents(id).into_iter().flat_map(|id| &self.classes[id].fields);
        !fields.any(is_integer)
            && self.try_layout(id).is_none_or(|layout| layout.size <= MOST_BYTES_OF_FLOATS)
    }

    /// Whether a field at any depth has a size that no register has.
    fn has_field_of_no_register_size(&self, id: ClassId) -> bool {
        let size = |field: &abi::Field| {
            let (element, count) = field.ty.elements();
            let size = match *element {
                abi::Type::Primitive(primitive) => self.target.extent(primitive).size,
                abi::Type::Class(id) => self.try_layout(id)?.size,
                abi::Type::Opaque { size, .. } => size,
                _ => return None,
            };
            Some(size.saturating_mul(count))
        };
        let fields =
            self.class_and_contents(id).into_iter().flat_map(|id| &self.classes[id].fields);
        fields.filter_map(size).any(|size| !matches!(size, 1 | 2 | 4 | 8))
    }

    /// Whether the declarations show that the class is not trivial for calls.
    fn is_nontrivial(&self, id: ClassId) -> bool {
        !self.triviality(id, |_, _| true).is_trivial_for_calls
    }

    /// `None` if the declarations do not show it.
    pub fn has_trivial_copy(&self, id: ClassId) -> Option<bool> {
        // A shim may wrap a trivial copy. In a class that states its size, which is how a header's
        // classes are declared, every copy has one.
        let has_body = |id, copy: &Function| {
            let may_wrap = copy.options.shim.is_some() && self.record(id).options.size.is_some();
            !copy.options.is_implicit && !may_wrap
        };
        let shown = || (!self.triviality(id, has_body).has_trivial_copy).then_some(false);
        self.record(id).options.has_trivial_copy.or_else(shown)
    }

    /// A declared copy constructor counts as provided if `has_body` says so.
    fn triviality(&self, id: ClassId, has_body: impl Fn(ClassId, &Function) -> bool) -> Triviality {
        let own_members = |id| {
            let (record, layout) = (self.record(id), self.layout(id));
            let find = |kind| record.functions.iter().find(|function| function.kind == kind);
            let copy_constructor = match find(FunctionKind::Copy) {
                _ if record.options.has_trivial_copy == Some(false) => Constructor::Provided,
                _ if record.holds_unique_ptr() => Constructor::Deleted,
                Some(copy) if has_body(id, copy) => Constructor::Provided,
                Some(_) => Constructor::Defaulted,
                None => Constructor::Undeclared,
            };
            OwnMembers {
                is_dynamic: layout.is_polymorphic || !layout.virtual_bases.is_empty(),
                copy_constructor,
                move_constructor: find(FunctionKind::Move)
                    .map_or(Constructor::Undeclared, |_| Constructor::Provided),
                has_move_assignment: false,
                has_provided_destructor: record.destructor().is_some()
                    || record.options.is_nontrivial
                    || record.holds_unique_ptr(),
            }
        };
        let parts = self.class_and_contents(id).into_iter().map(|id| own_members(id).triviality());
        parts.fold(Triviality::TRIVIAL, Triviality::with_part)
    }
}

/// The calling convention that the declaration names.
pub fn convention(function: &Function) -> Convention {
    let named = function.options.convention.as_ref();
    named.map_or(Convention::Default, |name| Convention::named(&name.value()))
}

/// What to use for a call that Rust cannot make. Only a bridge lets a virtual method be overridden too.
fn workaround(function: &Function) -> &'static str {
    if function.options.is_virtual { "a `bridge`" } else { "a `shim`" }
}

/// `leading` is the number of parameters that come before the declared ones.
fn advice(function: &Function, leading: usize, obstacle: Obstacle) -> String {
    let parameter = |index: usize| &function.parameters[index - leading].0;
    match obstacle {
        Obstacle::UnknownCopy(index) => format!(
            "mark the class of `{}` as `trivial_copy` or `nontrivial_copy`, or generate the bindings again",
            parameter(index)
        ),
        Obstacle::UnknownAggregateResult => {
            "mark the struct `aggregate` or `non_aggregate`, write `Aggregate<T>` or `NonAggregate<T>` for \
             one from elsewhere, or generate the bindings again".to_owned()
        }
        Obstacle::FloatsOfNonAggregate(index) => format!(
            "mark the struct of `{}` as `aggregate` or `Aggregate<T>`, generate the bindings again, or \
             use a `shim` that takes it by reference",
            parameter(index)
        ),
        Obstacle::Int128AtLastRegister if !function.options.is_virtual => {
            "use a `shim` that takes it by reference".to_owned()
        }
        _ => format!("use {}", workaround(function)),
    }
}
