//! Binds functions: methods, constructors and free functions.

use super::Generator;
use super::classify::standard;
use super::families::{Family, IN_PLACE};
use super::function::{Call, Function, attribute, block, docs};
use super::hierarchy::class_behind;
use super::lookup::full_name;
use super::names::{Scope, qualified, snake};
use super::overloads::Overloads;
use super::parts::{can_keep, pointee, pointees};
use super::types::{Role, Value};
use super::values::field_name;
use crate::Annotation;
use crate::clang::{Access, Cursor, Kind, Shape, Type};
use crate::text::{doc_lines, printable};

/// The class or module that functions are being declared in.
pub struct Owner<'u> {
    /// `None` for the module.
    pub class: Option<Type<'u>>,
    /// The start of its shims' symbols.
    pub symbol: String,
    /// The class as the support file writes it.
    pub cpp: String,
    /// What a constructor builds, or why there are no constructors.
    pub built: Result<String, String>,
    pub is_plain: bool,
    pub scope: Scope,
    /// The declarations so far.
    pub items: Vec<Vec<String>>,
}

impl Owner<'_> {
    /// A name in the support file that no function's shim can have.
    pub fn helper(&self, name: &str) -> String {
        format!("{}_0{name}", self.symbol)
    }

    pub fn receiver(&self, is_const: bool) -> Value {
        let rust = if self.is_plain && !is_const { "&mut self" } else { "&self" };
        Value::direct(rust, format!("{}{}*", if is_const { "const " } else { "" }, self.cpp))
    }

    /// Makes `function` a constructor.
    pub fn constructs(&self, function: &mut Function) {
        function.options.insert(0, "constructor".to_owned());
        function.result = Value::direct("Self", &self.cpp);
    }
}

/// The comment on a declaration, then the C++ that it stands for.
pub fn documentation(declaration: Cursor<'_>, cpp: &str) -> Vec<String> {
    let mut lines = doc_lines(&declaration.comment());
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines.push(format!("C++: `{}`", printable(cpp).replace('`', "'")));
    lines
}

impl<'u> Generator<'_, 'u> {
    /// Declares `function` with a shim, or gives clang's reason for rejecting the shim.
    pub fn add_shim(
        &mut self,
        owner: &mut Owner<'u>,
        function: &Function,
        call: &Call,
    ) -> Result<(), String> {
        let symbol = format!("{}_{}", owner.symbol, function.name);
        self.support.add(&symbol, function.shim(&symbol, call))?;
        self.uses_exceptions |= function.throws;
        owner.items.push(function.declaration(Some(&symbol)));
        Ok(())
    }

    /// Runs `bind`. If it fails, the types that it needed are forgotten.
    pub fn attempt(
        &mut self,
        bind: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        let known = self.types.needs.len();
        bind(self).inspect_err(|_| self.types.needs.truncate(known))
    }

    /// Maps the signature of `source`. Parameter types are spelt as in `pattern`, which it overrides.
    fn signature(
        &mut self,
        owner: &Owner<'u>,
        name: &str,
        [source, pattern]: [Cursor<'u>; 2],
        facts: &Annotation,
    ) -> Result<Function, String> {
        let ty = source.ty();
        if ty.is_variadic() {
            return Err("it takes a variable number of arguments".to_owned());
        } else if source.is_virtual() && !ty.has_usual_convention() {
            return Err("it has an unusual calling convention".to_owned());
        }
        let mut function = Function::new(name);
        function.docs = documentation(source, &full_name(source));
        function.throws = facts.throws && !source.is_noexcept();
        let may_change = source.is_virtual() && !(facts.steady || facts.has_steady_class);
        let role = if may_change { Role::ChangingParameter } else { Role::Parameter };
        let mut lacks_steady = false;
        let mut names = Scope::with("this");
        let parameters = source.parameters().into_iter().zip(pattern.parameters());
        for (index, ((own, written), adjusted)) in parameters.zip(ty.parameters()).enumerate() {
            let wish = [own.name(), written.name()]
                .into_iter()
                .find(|name| name.contains(char::is_alphabetic));
            let name = names.claim(&[wish.map_or(format!("arg{index}"), |name| snake(&name))], "");
            let facts = facts.facts_about(&index.to_string());
            let value = self.types.parameter(written.ty(), adjusted, role, &facts)?;
            let steady = self.types.parameter(written.ty(), adjusted, Role::Parameter, &facts)?;
            lacks_steady |= value.rust != steady.rust;
            function.parameters.push((name, value));
        }
        let is_method = source.kind() == Kind::Method && !source.is_static();
        if source.kind() == Kind::Constructor {
            owner.constructs(&mut function);
        } else {
            let mut role = Role::Result;
            if is_method {
                let receiver = function.receiver.insert(owner.receiver(source.is_const()));
                match facts.deletes_this {
                    true => receiver.rust = "this: *mut Self".to_owned(),
                    false => role = Role::BorrowingResult,
                }
            }
            let is_covariant = ty.result().canonical() != pattern.ty().result().canonical();
            let result = if is_covariant { ty.result() } else { pattern.ty().result() };
            function.result = self.types.value(result, role, &facts.facts_about("return"))?;
        }
        for value in ty.parameters().into_iter().chain([ty.result()]) {
            self.confirm_convention(value, source.is_virtual())?;
        }
        let mut inputs = ty.parameters().into_iter().chain(owner.class.filter(|_| is_method));
        // A shim moves each class that is passed by value.
        let is_copied_wrongly = |one: Type<'u>| {
            one.shape() == Shape::Record
                && standard(one).is_none()
                && self.may_copy_wrongly(one, false)
        };
        let is_covered = facts.has_safe_class
            && !function.has_unchecked_types()
            && !inputs.any(|one| self.types.hides_pointer(one))
            && !ty.parameters().into_iter().any(is_copied_wrongly)
            && !may_keep_argument(owner, &function, pattern);
        // What was vouched for a reference does not hold for the pointer in its place.
        function.is_safe = !facts.deletes_this && !lacks_steady && (facts.safe || is_covered);
        Ok(function)
    }

    /// Declares a virtual function, as a placeholder if it cannot be bound.
    pub fn bind_virtual(&mut self, owner: &mut Owner<'u>, method: Cursor<'u>, family: &Family<'u>) {
        let flags = [
            (method.overridden().is_empty() && !method.is_pure(), "virtual"),
            (!method.overridden().is_empty(), "override"),
            (method.is_pure(), "pure"),
            (method.has(Kind::Final), "final"),
            (method.is_const(), "const"),
        ];
        let mut options: Vec<_> =
            flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()).collect();
        options.extend(self.is_msvc().then(|| format!("name = {:?}", method.name())));
        let outcome = self.attempt(|this| {
            if family.facts.skip || method.is_deleted() {
                return Err(String::new());
            }
            let mut function =
                this.signature(owner, &family.name, [method, family.members[0]], &family.facts)?;
            if function.needs_shim() {
                return Err(
                    "it passes by value a class that Rust can neither mirror nor pass by address"
                        .to_owned(),
                );
            }
            function.options.clone_from(&options);
            function.is_public = method.access() != Access::Private;
            this.uses_exceptions |= function.throws;
            // Without a shim, the macro calls the slot from within the exception table's `try`.
            let call = Call::Evaluate(format!("({}{})(@)", object(method), method.name()));
            let wants_shim = function.throws && method.access() == Access::Public;
            if !wants_shim || this.add_shim(owner, &function, &call).is_err() {
                owner.items.push(function.declaration(None));
            }
            function.options = vec!["dispatches".to_owned()];
            this.bind_defaults(owner, method, function, &call);
            Ok(())
        });
        if let Err(reason) = outcome {
            let mut lines = self.report(method, full_name(method), &reason, false);
            lines.extend(attribute(options.into_iter().chain(["skip".to_owned()])));
            let result = class_behind(method.ty().result())
                .filter(|&class| self.hierarchy.get(class).is_some());
            let result = result.map(|class| format!(" -> *mut {}", self.types.name(class)));
            lines.push(format!("fn {}(&self){};", family.name, result.unwrap_or_default()));
            owner.items.push(lines);
        }
    }

    /// Binds a function that is not virtual, or reports why not.
    pub fn bind_direct(
        &mut self,
        owner: &mut Owner<'u>,
        source: Cursor<'u>,
        overloads: &Overloads<'u>,
    ) {
        let facts = self.named.function_facts(source);
        if facts.skip || source.is_deleted() {
            return;
        }
        let mut wishes = overloads.wishes(source);
        wishes.splice(..0, facts.rename.clone());
        let name = owner.scope.claim(&wishes, IN_PLACE);
        let outcome = self.attempt(|this| {
            let function = this.signature(owner, &name, [source, source], &facts)?;
            let is_simple =
                owner.is_plain && !function.throws && !function.result.rust.starts_with("Plain<");
            if let Some(field) = source.returned_field().filter(|_| is_simple) {
                owner.items.push(getter(&function, field));
                return Ok(());
            }
            let call = this.call(owner, source, &name)?;
            this.add_shim(owner, &function, &call)?;
            this.bind_defaults(owner, source, function, &call);
            Ok(())
        });
        if let Err(reason) = outcome {
            owner.items.push(self.report(
                source,
                full_name(source),
                &reason,
                owner.class.is_none(),
            ));
        }
    }

    fn call(
        &mut self,
        owner: &Owner<'u>,
        source: Cursor<'u>,
        rust_name: &str,
    ) -> Result<Call, String> {
        let (name, class) = (source.name(), &owner.cpp);
        let callee = match (source.kind(), source.access()) {
            (Kind::Constructor, Access::Public) => {
                return Ok(Call::Construct(owner.built.clone()?));
            }
            (Kind::Constructor, _) => return self.derived_class(owner).map(Call::Construct),
            (Kind::Function, _) => format!("::{}", qualified(source)),
            (_, Access::Public) if source.is_static() => format!("{class}::{name}"),
            (_, Access::Public) => format!("{}{name}", object(source)),
            // A derived class may take the address of a protected member, and anyone may use it.
            _ => {
                let key = owner.helper(&format!("key_{rust_name}"));
                let pointer = self.types.speller.pointer_to(source, class);
                self.support.add(&key, format!(
                    "struct {key} : {class} {{\n  static {pointer} get() {{ return &{key}::{name}; }}\n}};"
                ))?;
                match source.is_static() {
                    true => format!("{key}::get()"),
                    false => format!("self->*{key}::get()"),
                }
            }
        };
        // The parentheses keep a function-like macro of the same name out.
        Ok(Call::Evaluate(format!("({callee})(@)")))
    }

    /// Adds `NAME_default`, which leaves out every parameter that has a default argument.
    fn bind_defaults(
        &mut self,
        owner: &mut Owner<'u>,
        source: Cursor<'u>,
        mut function: Function,
        call: &Call,
    ) {
        let first = source.parameters().iter().position(|parameter| parameter.has_default());
        let is_callable = source.access() == Access::Public || source.kind() == Kind::Constructor;
        let Some(first) = first.filter(|_| is_callable) else { return };
        function.parameters.truncate(first);
        function.docs = vec![format!(
            "As [`{0}`]({1}{0}), with the default arguments.",
            function.name,
            if owner.class.is_some() { "Self::" } else { "" }
        )];
        function.name = owner
            .scope
            .claim(&[format!("{}_default", function.name.trim_end_matches('_'))], IN_PLACE);
        // With fewer arguments the call may be ambiguous, and the full form is still there.
        _ = self.add_shim(owner, &function, call);
    }
}

/// Whether the function borrows an argument, and its object or result has a place for the address.
fn may_keep_argument<'u>(owner: &Owner<'u>, function: &Function, source: Cursor<'u>) -> bool {
    let parameters = function.parameters.iter().zip(source.ty().parameters());
    let borrowed = parameters.filter(|((_, value), _)| value.rust.contains('&'));
    let is_constructor = source.kind() == Kind::Constructor;
    let result = Some(source.ty().result()).filter(|ty| ty.shape() == Shape::Record);
    let built = if is_constructor { owner.class } else { result };
    let object = source.parent().filter(|_| function.receiver.is_some()).map(Cursor::ty);
    borrowed.filter_map(|(_, ty)| pointee(ty)).any(|lent| {
        built.is_some_and(|built| !pointees(built).is_empty())
            || object.is_some_and(|object| can_keep(object, lent))
    })
}

/// The receiver as the start of a call.
fn object(method: Cursor<'_>) -> &'static str {
    if method.ty().reference_qualifier() == "&&" { "vtabula_moved(*self)." } else { "self->" }
}

/// A method that only returns a field of a plain struct, written in Rust so that it can be inlined.
fn getter(function: &Function, field: Cursor<'_>) -> Vec<String> {
    let head = format!("pub fn {}(&self) -> {}", function.name, function.result.rust);
    let body = block(&head, vec![format!("self.{}", field_name(field))]);
    [docs(&function.docs), vec!["#[inline]".to_owned()], body].concat()
}
