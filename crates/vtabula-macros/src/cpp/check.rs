//! Mistakes that the layout engine does not see. Imported modules have passed already.

use syn::spanned::Spanned;
use syn::{FnArg, Result, ReturnType, Type};
use vtabula_abi::support::SHARED_PREFIX;
use vtabula_abi::{self as abi, ClassId, Member, Primitive, Target};

use super::Errors;
use super::analysis::convention::convention;
use super::program::Program;
use super::syntax::{Closure, Function, Helper, Range, Receiver, Role, Standard};
use super::types::{self, Passing};

const NEEDS_EXCEPTIONS: &str =
    "only C++ can catch: name its table in `#[cpp(exceptions = \"symbol\")]`";

struct Checker<'a> {
    program: &'a Program,
    errors: Errors,
}

pub fn check(program: &Program) -> Result<()> {
    let mut checker = Checker { program, errors: Errors::default() };
    let module = &program.sources[0].module;
    if let Some(pinned) = &module.target {
        match pinned.value().parse::<Target>() {
            Ok(target) if target == program.target => {}
            Ok(target) => {
                let built = program.target;
                let message = format!("these declarations hold for {target}, and not for {built}");
                return Err(syn::Error::new(pinned.span(), message));
            }
            Err(unknown) => checker.errors.add(pinned.span(), unknown),
        }
    }
    for item in &module.enums {
        for variant in item.variants.iter().filter(|variant| !variant.fields.is_empty()) {
            checker.errors.add(variant.fields.span(), "a C++ enumerator has no fields");
        }
    }
    for function in &module.functions {
        checker.function(None, function);
    }
    for id in program.own_ids() {
        checker.record(id);
        for function in &program.record(id).functions {
            checker.function(Some(id), function);
        }
        for closure in &program.record(id).closures {
            checker.closure(id, closure);
        }
        for range in &program.record(id).ranges {
            checker.range(id, range);
        }
        for helper in &program.record(id).helpers {
            checker.helper(id, helper);
        }
    }
    checker.errors.finish()
}

impl Checker<'_> {
    fn record(&mut self, id: ClassId) {
        let program = self.program;
        let record = program.record(id);
        let (options, name) = (&record.options, &record.name.ident);
        let mut refuse = |message: String| self.errors.add(name.span(), message);

        let found = program.try_layout(id).map(|layout| (layout.size, layout.align));
        if let (Some(given), Some(found)) = (options.size.zip(options.align), found)
            && given != found
        {
            let ((size, align), target) = (found, program.target);
            refuse(format!(
                "as declared, `{name}` has size {size} and alignment {align} on {target}"
            ));
        }
        if let Some(Standard { symbol, element }) = &options.standard {
            let scope = program.scope(id);
            let is_string = |id| {
                program.record(id).options.standard.as_ref().is_some_and(|it| it.element.is_none())
            };
            let is_element = |ty| {
                scope.record(ty).is_some_and(is_string)
                    || scope.number(ty).is_some_and(|it| it != Primitive::Bool)
            };
            if !record.is_unit
                || record.is_plain
                || options.size.is_none()
                || !record.functions.is_empty()
            {
                refuse("a `string` or `vector` states its `size`, and has no members".to_owned());
            } else if !element.as_ref().is_none_or(is_element) {
                refuse("the `element` of a `vector` is a number or a `string`".to_owned());
            } else if symbol.value().starts_with(SHARED_PREFIX)
                && program.library_of_symbol(id).is_none()
            {
                refuse(format!(
                    "a symbol that starts with `{SHARED_PREFIX}` is shared by all modules, and this one \
                     is not that of a container with this `size` and `element` on {}",
                    program.target
                ));
            }
            return;
        }
        if record.is_plain {
            if options.has_trivial_copy.is_some() {
                refuse("only a class states whether its copy is trivial".to_owned());
            }
            return;
        }
        if options.is_aggregate.is_some() {
            refuse("only a `#[repr(C)]` struct states whether it is an aggregate".to_owned());
        }
        if options.has_trivial_copy == Some(true) && program.layout(id).is_polymorphic {
            refuse("a class with virtual methods has no trivial copy".to_owned());
        }
        let (has_new, has_delete) = (options.new.is_some(), options.delete.is_some());
        if has_new && (options.no_new || options.no_delete) || has_delete && options.no_delete {
            refuse("an operator cannot be both given and forbidden".to_owned());
        } else if has_new != has_delete && !options.no_new {
            refuse("give both `new` and `delete`".to_owned());
        }
        if record.has_constructor() && program.destruction(id).is_none() {
            refuse(format!(
                "`{name}` has a constructor, so it needs `fn drop(&mut self);` with a `link_name` \
                 or `shim`"
            ));
        }
        let only_joins = record.fields.is_empty() && record.functions.is_empty();
        if options.is_join && (options.is_named || !only_joins) {
            refuse("a `join` has only bases: no C++ name, no data and no functions".to_owned());
        }
        if record.bases.len() > 1 && only_joins && !options.is_join && !options.is_named {
            refuse(format!(
                "casts go by name: write `#[cpp(join)]` if C++ does not know `{name}`, and \
                 `#[cpp(name = \"{name}\")]` if it does"
            ));
        }
        self.threads(id);
        self.packing(id);
    }

    fn threads(&mut self, id: ClassId) {
        let program = self.program;
        let record = program.record(id);
        let (options, name) = (&record.options, &record.name.ident);
        let mut refuse = |message: String| self.errors.add(name.span(), message);

        let vouched = |id| {
            let options = program.lineage(id).into_iter().map(|id| &program.record(id).options);
            options.fold([false; 2], |[send, sync], o| [send || o.is_send, sync || o.is_sync])
        };
        let parts = program.parts(id).ok().filter(|_| options.is_join).unwrap_or_default();
        let stated = [options.is_send, options.is_sync];
        for (index, promise) in ["send", "sync"].into_iter().enumerate() {
            if let Some(part) = parts.iter().find(|part| !vouched(part.class)[index])
                && vouched(id)[index]
                && !stated[index]
            {
                let part = &program.record(part.class).name.ident;
                refuse(format!("one base makes `{name}` `{promise}`, which `{part}` is not"));
            }
        }
        let is_shared = |id: &ClassId| {
            let options = &program.record(*id).options;
            options.is_send || options.is_sync
        };
        if let Some(shared) = program.lineage(id).into_iter().find(is_shared)
            && options.is_single_thread
        {
            let shared = &program.record(shared).name.ident;
            refuse(format!("`{name}` cannot be `single_thread`, as `{shared}` crosses threads"));
        }
        let has_cell = |id: &ClassId| {
            let mut fields = program.record(*id).fields.iter();
            fields
                .any(|f| f.is_safe && program.passing(program.scope(*id), &f.ty) != Passing::Object)
        };
        if let Some(holder) = program.contents(id).into_iter().find(has_cell)
            && let [_, true] = vouched(id)
        {
            let holder = &program.record(holder).name.ident;
            refuse(format!(
                "`{name}` cannot be `sync`, as a `safe` field of `{holder}` is a `Cell`"
            ));
        }
    }

    /// A reference to a field must be aligned, and reach no other field.
    fn packing(&mut self, id: ClassId) {
        let program = self.program;
        let (record, layout) = (program.record(id), program.layout(id));
        let misaligned = layout.subobjects.iter().find(|base| {
            let (held, align) =
                (program.record(base.class), program.layout(base.class).non_virtual_align);
            held.fields.iter().any(|field| field.is_safe)
                && (layout.align < align || !base.offset.is_multiple_of(align))
        });
        if let Some(base) = misaligned {
            let base = &program.record(base.class).name.ident;
            let message = format!("packing misaligns the base `{base}`, which has a `safe` field");
            self.errors.add(record.name.ident.span(), message);
        }
        let is_cell = |ty| program.passing(program.scope(id), ty) != Passing::Object;
        for field in
            record.fields.iter().filter(|f| f.is_safe && f.no_unique_address && is_cell(&f.ty))
        {
            self.errors
                .add(field.name.ident.span(), "a field that may share its bytes cannot be `safe`");
        }
        let is_packed = record.options.is_packed || record.options.pack.is_some();
        for field in record.fields.iter().filter(|f| f.is_safe && (is_packed || f.is_packed)) {
            self.errors.add(field.name.ident.span(), "a packed field cannot be `safe`");
        }
    }

    fn function(&mut self, owner: Option<ClassId>, function: &Function) {
        if let Some(message) = self.fault(owner, function) {
            self.errors.add(function.name.ident.span(), message);
        }
        if !function.options.is_skipped {
            self.values(owner, function.values());
        }
    }

    fn closure(&mut self, id: ClassId, Closure { call, .. }: &Closure) {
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

    fn range(&mut self, id: ClassId, Range { item, .. }: &Range) {
        let Some(pair) = types::pair(item) else { return self.values(Some(id), [item]) };
        let scope = self.program.scope(id);
        for ty in pair.into_iter().filter(|ty| types::pointee(scope.resolve(ty).1).is_none()) {
            self.errors.add(ty.span(), "a key or a value is a reference or a pointer");
        }
        self.values(Some(id), pair);
    }

    /// A class has no size in Rust, so all the elements of a slice of one would be the first.
    fn helper(&mut self, id: ClassId, Helper { signature, .. }: &Helper) {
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
            let has_integer = types::marked_integer(ty).is_some_and(types::is_universal);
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
        let is_exclusive = matches!(function.receiver, Receiver::Exclusive(_));
        let leaves_virtual_bases = owner.filter(|_| is_class).is_some_and(|id| {
            let layout = program.layout(id);
            layout.is_abstract && !layout.virtual_bases.is_empty()
        });
        let is_direct = options.shim.is_none() && program.link_name(function).is_some();
        if options.convention.is_some() && function.role != Role::Ordinary {
            return fault(
                "a constructor or destructor with a calling convention needs a `shim` alone",
            );
        }
        if options.bridge.is_some() && !(options.is_virtual && function.role == Role::Ordinary) {
            return fault("a `bridge` is for a virtual method: any other function takes a `shim`");
        }
        if leaves_virtual_bases && is_direct && function.role != Role::Ordinary {
            return fault(
                "an abstract class neither builds nor destroys its virtual bases: \
                 use a `shim` that does so for a derived class",
            );
        }
        if function.role == Role::Destructor {
            if is_class
                && options.is_virtual
                && owner.is_some_and(|id| !program.layout(id).has_virtual_destructor)
            {
                return fault("an `implicit` destructor is virtual only if a base's is");
            }
            let is_bare = function.parameters.is_empty() && function.result.is_none();
            if !is_class {
                return fault("a `#[repr(C)]` struct has no destructor: declare a class");
            }
            return (!is_exclusive || !is_bare || function.throws)
                .then(|| "the destructor is `fn drop(&mut self);`".to_owned());
        }
        if is_exclusive && is_class {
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
            if function.role != Role::Constructor && !takes_self {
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

    fn override_fault(&self, id: ClassId, function: &Function) -> Option<String> {
        let program = self.program;
        let Member::Method(index) = program.member(id, function) else { return None };
        let method = &program.classes[id].methods[index];
        let mut overrides = false;
        for class in program.lineage(id).into_iter().skip(1) {
            for (index, other) in program.classes[class].methods.iter().enumerate() {
                let base =
                    program.declaration(abi::Function { class, member: Member::Method(index) });
                let Some(base) = base.filter(|_| other.is_virtual) else { continue };
                let place = format!("`{}::{}`", program.record(class).name.ident, base.name.ident);
                let looks_alike = base.name.ident == function.name.ident
                    && other.name == method.name
                    && base.options.signature.is_none()
                    && function.has_receiver()
                    && self.agree((id, function), (class, base));
                if !method.is_virtual && looks_alike {
                    return Some(format!(
                        "in C++ this overrides {place}: mark it `override`, or if it only hides \
                         that, give it another Rust name"
                    ));
                }
                if (&other.name, &other.signature) == (&method.name, &method.signature) {
                    overrides = true;
                    if !self.agree((id, function), (class, base)) {
                        return Some(format!(
                            "this overrides {place}, whose signature or `convention` differs; give an overload \
                             another Rust name, and its C++ name in `name = \"..\"`"
                        ));
                    }
                }
            }
        }
        (function.options.is_override && !overrides)
            .then(|| format!("no base has a virtual method `{}`", function.name.ident))
    }

    /// Whether two declarations can be of one virtual function. An explicit signature settles it.
    fn agree(&self, first: (ClassId, &Function), second: (ClassId, &Function)) -> bool {
        let shape = |(id, function): (ClassId, &Function)| {
            let scope = self.program.scope(id);
            let describe = |ty: &Type| {
                let is_pointer = types::pointee(scope.resolve(ty).1).is_some();
                let record = scope.record(types::unmarked(ty));
                let is_known = is_pointer || record.is_some() || scope.number(ty).is_some();
                is_known.then_some((is_pointer, record, scope.number(ty)))
            };
            let result = function.result.as_ref().map_or(Some((false, None, None)), describe);
            let parameters = function.parameters.iter().map(|(_, ty)| describe(ty));
            parameters.chain([result]).collect::<Vec<_>>()
        };
        let is_settled = |f: &Function| f.options.is_skipped || f.options.signature.is_some();
        if convention(first.1) != convention(second.1) {
            return first.1.options.is_skipped || second.1.options.is_skipped;
        }
        let (ours, theirs) = (shape(first), shape(second));
        is_settled(first.1)
            || is_settled(second.1)
            || ours.len() == theirs.len()
                && ours.iter().zip(&theirs).all(|(a, b)| a.is_none() || b.is_none() || a == b)
    }
}
