//! The state of one draft, and of the class that is being drafted.

use vtabula_abi::Access;
use vtabula_abi::rules::names::IN_PLACE_SUFFIX;

use super::context::Context;
use super::model::{
    Docs, Function, Member, Parameter, Passing, Receiver, ReceiverForm, Role, Skip, Ty, Unbound,
    Value,
};
use super::names::Scope;
use super::overloads::unary_name;
use super::spelling::CppType;
use super::support::{Call, Findings, Piece, Support};
use super::types::Types;
use crate::read::facts::{Copier, Name, RecordId};

/// What a draft has come to need so far.
pub struct Draft<'a> {
    pub cx: &'a Context<'a>,
    pub types: Types<'a>,
    pub support: Support<'a>,
}

impl<'a> Draft<'a> {
    pub fn new(cx: &'a Context<'a>, findings: &'a Findings) -> Self {
        Self { cx, types: Types::new(cx, findings), support: Support::new(findings) }
    }

    /// Runs `bind`. If it fails, the types that it needed are forgotten.
    pub fn attempt(
        &mut self,
        bind: impl FnOnce(&mut Self) -> Result<(), Skip>,
    ) -> Result<(), Skip> {
        let known = self.types.needs.len();
        bind(self).inspect_err(|_| self.types.needs.truncate(known))
    }

    /// Starts on the members of a class.
    pub fn owner(&mut self, record: RecordId) -> Owner {
        let Context { hierarchy, families, prefix, .. } = self.cx;
        let (cpp, name) = (self.cx.cpp(record), self.types.names.of(record));
        let scope = hierarchy
            .position(record)
            .map_or_else(Scope::of_methods, |at| families.scopes[at].clone());
        // The length keeps `A::b_c` apart from `A_b::c`, and from a free function.
        let members = Members::new(format!("{prefix}_{}{name}", name.len()), scope);
        Owner { record, built: Ok(cpp.clone()), cpp, is_plain: hierarchy.is_plain(record), members }
    }
}

/// The members so far of a class, or of the module.
pub struct Members {
    /// The start of their shims' symbols.
    pub symbol: String,
    pub scope: Scope,
    pub list: Vec<Member>,
}

impl Members {
    pub fn new(symbol: String, scope: Scope) -> Self {
        Self { symbol, scope, list: Vec::new() }
    }

    /// A name in the support file that no function's shim can have.
    pub fn internal_symbol(&self, name: &str) -> String {
        format!("{}_0{name}", self.symbol)
    }

    pub fn shim_symbol(&self, function: &str) -> String {
        format!("{}_{function}", self.symbol)
    }

    /// Takes a name for a function: the first of `candidates` that is free.
    pub fn claim(&mut self, candidates: &[String]) -> String {
        self.scope.claim(candidates, IN_PLACE_SUFFIX)
    }

    /// Adds `function` with a shim, unless clang has rejected that.
    pub fn add_shim(
        &mut self,
        support: &mut Support<'_>,
        function: &Function,
        call: Call,
    ) -> Result<(), Skip> {
        let symbol = self.shim_symbol(&function.name);
        let shim =
            Piece::Shim { symbol: symbol.clone(), function: Box::new(function.clone()), call };
        support.define(&symbol, shim)?;
        self.list.push(Member::Function(Function { shim: Some(symbol), ..function.clone() }));
        Ok(())
    }

    /// Gives each unary operator a name of its own, such as `op_deref`. That of the binary one, as
    /// which it was bound, stays as a hidden second name.
    pub fn name_unary_operators(&mut self) {
        for mut member in std::mem::take(&mut self.list) {
            if let Member::Function(function) = &mut member
                && let Some(name) = name_as_unary_operator(function)
            {
                let name = self.claim(&[name]);
                self.list.push(Member::Function(Function { name, ..function.clone() }));
                function.docs = Docs::Hidden;
                function.origin = None;
                function.operator = None;
                function.missing_annotation = None;
            }
            self.list.push(member);
        }
    }

    /// Notes that a member is left out. `cpp` is its name in full.
    pub fn leave_out(&mut self, member: &Name, cpp: String, reason: Skip) {
        let unbound = Unbound { name: cpp, place: member.place.clone(), reason, is_named: false };
        self.list.push(Member::Unbound(unbound));
    }

    /// As [`leave_out`](Self::leave_out), for something that the user asked for by name.
    pub fn leave_out_named(&mut self, member: &Name, cpp: String, reason: Skip) {
        let unbound = Unbound { name: cpp, place: member.place.clone(), reason, is_named: true };
        self.list.push(Member::Unbound(unbound));
    }
}

fn name_as_unary_operator(function: &Function) -> Option<String> {
    if !matches!(function.role, Role::Ordinary) {
        return None;
    }
    unary_name(&function.origin.as_ref()?.own, function.operand_count(), &function.name)
}

/// When a member is bound. Whatever comes first has the first choice of names, also for its types.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    First,
    /// Once all classes have had their first round: for friends, nested enums, assignments, and the
    /// names that start with `__`, or with `_` and a capital.
    Second,
}

impl Round {
    /// `None` for a member that is not for the class's users.
    pub fn of(member: &Name) -> Option<Self> {
        if member.access == Access::Private || member.is_internal() {
            None
        } else if member.is_reserved() {
            Some(Self::Second)
        } else {
            Some(Self::First)
        }
    }
}

/// A class whose members are being bound.
pub struct Owner {
    pub record: RecordId,
    pub cpp: CppType,
    /// What a constructor builds, or why there are no constructors.
    pub built: Result<CppType, Skip>,
    pub is_plain: bool,
    pub members: Members,
}

impl Owner {
    pub fn receiver(&self, is_const: bool) -> Receiver {
        let form =
            if self.is_plain && !is_const { ReceiverForm::Exclusive } else { ReceiverForm::Shared };
        Receiver { form, cpp: if is_const { self.cpp.const_pointer() } else { self.cpp.pointer() } }
    }

    /// The parameter of a copy or move constructor, or of such an assignment.
    pub fn source_parameter(&self, copier: Copier) -> Parameter {
        let (cpp, passing) = match copier {
            Copier::Copy => (self.cpp.const_reference(), Passing::Direct),
            Copier::Move => (self.cpp.rvalue_reference(), Passing::RvalueReference),
        };
        let value = Value { rust: Ty::Reference(Box::new(Ty::SelfType)), cpp, passing };
        Parameter { name: "other".to_owned(), value }
    }

    /// Makes `function` a constructor of this class.
    pub fn constructor(&self, function: Function, role: Role) -> Function {
        Function { role, result: Value::direct(Ty::SelfType, self.cpp.clone()), ..function }
    }
}

/// The comment on a declaration, then the C++ that it stands for.
pub fn documentation(declaration: &Name, cpp: impl Into<String>) -> Docs {
    Docs::Declaration { comment: declaration.comment.clone(), cpp: cpp.into() }
}
