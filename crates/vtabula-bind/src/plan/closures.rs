//! Helpers for `std::function`: Rust calls one, and makes one from a closure.

use std::rc::Rc;

use vtabula_abi::rules::names::SCOPED_SUFFIX;

use super::helpers::{Helpers, boolean, safe};
use super::model::{Docs, Function, Member, Parameter, Role, Skip, Ty, Value};
use super::signature::{self, FunctionToBind};
use super::spelling::CppType;
use super::support::{Call, Piece};
use crate::read::facts::{self, FunctionKind, Name, Prototype};

const FROM_FN: &str = "from_fn";

impl Helpers<'_, '_> {
    pub fn closure(&mut self, prototype: &Prototype) {
        self.constructor(safe("new", "An empty one.", &[], Value::void()));
        self.method(
            safe("is_empty", "Whether it has nothing to call.", &[], boolean()),
            Call::IsFalse,
        );
        let parameter = |ty| facts::Parameter { ty: Rc::clone(ty), ..Default::default() };
        let class = self.owner.record;
        let source = |kind, is_virtual| facts::Function {
            name: Name { own: "operator()".to_owned(), ..Name::default() },
            kind,
            is_virtual,
            class: Some(class),
            is_const: true,
            prototype: prototype.clone(),
            parameters: prototype.parameters.iter().map(parameter).collect(),
            ..Default::default()
        };
        if let Err(reason) = self.call(&source(FunctionKind::Method, false)) {
            self.report("operator()", reason);
        }
        // A closure gets what an override gets, and has no object for its result to borrow from.
        if let Err(reason) = self.closure_constructor(&source(FunctionKind::Static, true)) {
            self.report(FROM_FN, reason);
        }
    }

    fn report(&mut self, helper: &str, reason: Skip) {
        let record = &self.draft.cx.facts[self.owner.record];
        let name = format!("{}::{helper}", record.spelling());
        self.owner.members.leave_out(&record.declaration.name, name, reason);
    }

    fn signature(&mut self, name: &str, source: &facts::Function) -> Result<Function, Skip> {
        let promise = self.draft.cx.request.annotations.of_closure(self.owner.record);
        if promise.skip {
            return Err(Skip::Annotated);
        }
        let subject = FunctionToBind::new(name, source, &promise);
        let function = signature::map(self.draft, Some(self.owner), subject)?;
        Ok(Function { origin: None, missing_annotation: None, ..function })
    }

    fn call(&mut self, source: &facts::Function) -> Result<(), Skip> {
        let name = self.owner.members.claim(&["call".to_owned()]);
        let docs = Docs::Text("Calls it. An empty one throws `std::bad_function_call`.");
        let function = Function { docs, ..self.signature(&name, source)? };
        let call = Call::Method { name: source.name.own.clone(), takes_rvalue: false };
        self.owner.members.add_shim(&mut self.draft.support, &function, call)
    }

    fn closure_constructor(&mut self, source: &facts::Function) -> Result<(), Skip> {
        let called = self.signature(FROM_FN, source)?;
        if called.takes_va_list() {
            return Err(Skip::Variadic);
        }
        let (symbol, class) = (self.owner.members.shim_symbol(FROM_FN), self.owner.built.clone()?);
        let function = self.draft.cx.speller.declarator(source);
        self.draft
            .support
            .define(&symbol, Piece::Closure { symbol: symbol.clone(), class, function })?;
        let closure = Ty::Closure {
            parameters: called.parameters.into_iter().map(|one| one.value.rust).collect(),
            result: Box::new(called.result.rust),
            throws: called.throws,
        };
        let value = Value::direct(closure, CppType::builtin("void*"));
        let name = self.owner.members.scope.claim(&[FROM_FN.to_owned()], SCOPED_SUFFIX);
        let function = Function {
            is_safe: true,
            parameters: vec![Parameter { name: "closure".to_owned(), value }],
            ..Function::new(name, Docs::Text("One that calls `closure`."))
        };
        let function = self.owner.constructor(function, Role::Closure(symbol));
        self.owner.members.list.push(Member::Function(function));
        Ok(())
    }
}
