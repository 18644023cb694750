//! Functions whose options, receiver or types do not fit together.

use syn::spanned::Spanned;
use syn::{FnArg, ReturnType, Type};
use vtabula_abi::ClassId;

use super::Checker;
use crate::cpp::syntax::{Closure, Function, FunctionKind, Helper, Range, Receiver};
use crate::cpp::types::{self, Passing};

const NEEDS_EXCEPTIONS: &str =
    "only C++ can catch: name its table in `#[cpp(exceptions = \"symbol\")]`";

impl Checker<'_> {
    pub(super) fn function(&mut self, owner: Option<ClassId>, function: &Function) {
        if let Some(message) = self.fault(owner, function) {
            self.errors.add(function.name.ident.span(), message);
        }
        if !function.options.is_skipped {
            self.values(owner, function.values());
        }
    }

    pub(super) fn closure(&mut self, id: ClassId, Closure { call, .. }: &Closure) {
        let (program, span) = (self.program, call.name.ident.span());
        let record = program.record(id);
        if record.is_plain || record.destructor().is_none() || !program.is_concrete(id) {
            let message = "a closure is dropped by the destructor of its class, so that needs \
                           `fn drop(&mut self);` with a `link_name` or `shim`";
            self.errors.add(span, message);
        }
        if call.throws && program.sources[0].module.exceptions.is_none() {
            self.errors.add(span, NEEDS_EXCEPTIONS);
        }
        self.values(Some(id), call.values());
    }

    pub(super) fn range(&mut self, id: ClassId, Range { item, .. }: &Range) {
        let Some(pair) = types::pair(item) else { return self.values(Some(id), [item]) };
        let scope = self.program.scope(id);
        for ty in pair.into_iter().filter(|ty| types::pointee(scope.resolve(ty).1).is_none()) {
            self.errors.add(ty.span(), "a key or a value is a reference or a pointer");
        }
        self.values(Some(id), pair);
    }

    /// A class has no size in Rust, so all the elements of a slice of one would be the first.
    pub(super) fn helper(&mut self, id: ClassId, Helper { signature, .. }: &Helper) {
        let parameters = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(parameter) => Some(&*parameter.ty),
            FnArg::Receiver(_) => None,
        });
        let result = match &signature.output {
            ReturnType::Type(_, ty) => Some(&**ty),
            ReturnType::Default => None,
        };
        for ty in parameters.chain(result) {
            if let Some(Type::Slice(slice)) = types::pointee(ty)
                && self.program.passing(self.program.scope(id), &slice.elem) == Passing::Object
            {
                let message = "a slice cannot hold classes: use `get_cloned`, or a `range`";
                self.errors.add(ty.span(), message);
            }
        }
    }

    /// Types that cross between the languages.
    fn values<'t>(&mut self, owner: Option<ClassId>, values: impl IntoIterator<Item = &'t Type>) {
        let scope = self.program.scope(owner);
        for ty in values {
            let has_integer = types::marked_integer(ty).is_some_and(types::is_builtin_number);
            if types::argument_of(ty, "Enum").is_some() && !has_integer {
                self.errors.add(ty.span(), "expected a type and its integer: `Enum<Colour, i32>`");
            }
            let (scope, resolved) = scope.resolve(ty);
            if types::is_rust_function_pointer(resolved) {
                self.errors.add(ty.span(), "C++ cannot call a Rust `fn`: write `extern \"C\" fn`");
            }
            let plain = scope.record(resolved).filter(|&id| self.program.record(id).is_plain);
            if plain
                .and_then(|id| self.program.try_layout(id))
                .is_some_and(|layout| layout.is_empty)
            {
                let message =
                    "Rust and C++ pass an empty struct differently: leave it out, with a `shim`";
                self.errors.add(ty.span(), message);
            }
            let borrowed = types::exclusively_borrowed(resolved).and_then(|ty| scope.record(ty));
            if borrowed.is_some_and(|id| !self.program.record(id).is_plain) {
                self.errors
                    .add(ty.span(), "C++ references may alias, so a class is borrowed by `&`");
            }
        }
    }

    fn fault(&self, owner: Option<ClassId>, function: &Function) -> Option<String> {
        let program = self.program;
        let options = &function.options;
        let is_class = owner.is_some_and(|id| !program.record(id).is_plain);
        let fault = |message: &str| Some(message.to_owned());

        if options.is_virtual && !(is_class && (function.has_receiver() || options.is_skipped)) {
            return fault("only a method of a class can be virtual");
        }
        if let Some(fault) = owner.and_then(|id| self.override_fault(id, function)) {
            return Some(fault);
        }
        if options.is_skipped {
            return None;
        }

        let leaves_virtual_bases = owner.filter(|_| is_class).is_some_and(|id| {
            let layout = program.layout(id);
            layout.is_abstract && !layout.virtual_bases.is_empty()
        });
        let is_direct = options.shim.is_none() && program.link_name(function).is_some();
        if options.convention.is_some() && function.kind != FunctionKind::Ordinary {
            return fault(
                "a constructor or destructor with a calling convention needs a `shim` alone",
            );
        }
        if options.bridge.is_some()
            && !(options.is_virtual && function.kind == FunctionKind::Ordinary)
        {
            return fault("a `bridge` is for a virtual method: any other function takes a `shim`");
        }
        if leaves_virtual_bases && is_direct && function.kind != FunctionKind::Ordinary {
            return fault(
                "an abstract class neither builds nor destroys its virtual bases: \
                 use a `shim` that does so for a derived class",
            );
        }
        if function.kind == FunctionKind::Destructor {
            return self.destructor_fault(owner, function).map(str::to_owned);
        }
        if is_class && matches!(function.receiver, Receiver::Exclusive(_)) {
            return fault("C++ may re-enter an object, so every method of a class takes `&self`");
        }
        if function.is_safe && matches!(function.receiver, Receiver::Raw) {
            return fault("a method that takes a raw `this` cannot be `safe`");
        }
        if function.is_constructor() {
            let built = function.result.as_ref().and_then(|ty| program.scope(owner).record(ty));
            if owner.is_none() || built != owner || function.has_receiver() {
                return fault(
                    "a constructor has no receiver, and returns `Self` or `Result<Self>`",
                );
            }
            let takes_self = matches!(&function.parameters[..], [(_, ty)]
                if types::is_reference(ty) && program.scope(owner).pointee_record(ty) == owner);
            if function.kind != FunctionKind::Constructor && !takes_self {
                return fault("a copy or move constructor takes one `&Self`");
            }
        }
        if function.throws && program.sources[0].module.exceptions.is_none() {
            return fault(NEEDS_EXCEPTIONS);
        }
        if !options.is_virtual && !program.has_symbol(function) {
            return fault("a function that is not virtual needs a `link_name` or a `shim`");
        }
        None
    }

    fn destructor_fault(
        &self,
        owner: Option<ClassId>,
        function: &Function,
    ) -> Option<&'static str> {
        let Some(id) = owner.filter(|&id| !self.program.record(id).is_plain) else {
            return Some("a `#[repr(C)]` struct has no destructor: declare a class");
        };
        if function.options.is_virtual && !self.program.layout(id).has_virtual_destructor {
            return Some("an `implicit` destructor is virtual only if a base's is");
        }
        let has_form = matches!(function.receiver, Receiver::Exclusive(_))
            && function.parameters.is_empty()
            && function.result.is_none()
            && !function.throws;
        if has_form { None } else { Some("the destructor is `fn drop(&mut self);`") }
    }
}
