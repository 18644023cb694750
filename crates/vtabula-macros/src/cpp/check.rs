//! Mistakes that the layout engine does not see. Imported modules have passed already.

use syn::spanned::Spanned;
use syn::{Result, Type};
use vtabula_abi::{self as abi, ClassId, Member, Target};

use super::Errors;
use super::program::Program;
use super::syntax::{Function, Receiver, Role};
use super::types::{self, Passing};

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
        if record.is_plain {
            return;
        }
        if options.new.is_some() != options.delete.is_some() {
            refuse("give both `new` and `delete`".to_owned());
        }
        if record.has_constructor() && program.destruction(id).is_none() {
            refuse(format!(
                "`{name}` has a constructor, so it needs `fn drop(&mut self);` with a `link_name` \
                 or `shim`"
            ));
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
            && program.lineage(id).into_iter().any(|id| program.record(id).options.is_sync)
        {
            let holder = &program.record(holder).name.ident;
            refuse(format!(
                "`{name}` cannot be `sync`, as a `safe` field of `{holder}` is a `Cell`"
            ));
        }
        let is_packed = options.is_packed || options.pack.is_some();
        for field in record.fields.iter().filter(|f| f.is_safe && (is_packed || f.is_packed)) {
            self.errors.add(field.name.ident.span(), "a packed field cannot be `safe`");
        }
    }

    fn function(&mut self, owner: Option<ClassId>, function: &Function) {
        if let Some(message) = self.fault(owner, function) {
            self.errors.add(function.name.ident.span(), message);
        }
        if function.options.is_skipped {
            return;
        }
        let scope = self.program.scope(owner);
        for ty in function.parameters.iter().map(|(_, ty)| ty).chain(&function.result) {
            let (scope, resolved) = scope.resolve(ty);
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
        if leaves_virtual_bases && is_direct && function.role != Role::Ordinary {
            return fault(
                "an abstract class neither builds nor destroys its virtual bases: \
                 use a `shim` that does so for a derived class",
            );
        }
        if function.role == Role::Destructor {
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
            return fault(
                "only C++ can catch: name its table in `#[cpp(exceptions = \"symbol\")]`",
            );
        }
        if !options.is_virtual && !program.has_symbol(function) {
            return fault("a function that is not virtual needs a `link_name` or a `shim`");
        }
        let fault = program.convention_fault(owner, function).filter(|_| options.shim.is_none())?;
        Some(format!("on {} this needs a `shim`, as {fault}", program.target))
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
                if (&other.name, &other.signature) == (&method.name, &method.signature) {
                    overrides = true;
                    if !self.agree((id, function), (class, base)) {
                        return Some(format!(
                            "this overrides {place}, whose signature differs; give an overload \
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
        let (ours, theirs) = (shape(first), shape(second));
        is_settled(first.1)
            || is_settled(second.1)
            || ours.len() == theirs.len()
                && ours.iter().zip(&theirs).all(|(a, b)| a.is_none() || b.is_none() || a == b)
    }
}
