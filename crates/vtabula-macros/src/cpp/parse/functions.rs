//! Functions without a body.

use quote::format_ident;
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, GenericParam, Generics, Ident, LitStr, Pat, ReceiverKind, Result, ReturnType,
    Signature, Type,
};
use vtabula_abi::rules::names::DESTRUCTOR;

use crate::cpp::options::Options;
use crate::cpp::syntax::{
    Closure, Declaration, Function, FunctionKind, FunctionOptions, Helper, HelperKind, Name, Range,
    Receiver,
};
use crate::cpp::types::{self, argument_of, is_unit};

pub fn declaration(
    mut name: Name,
    is_safe: bool,
    signature: Signature,
    owner: Option<&Ident>,
) -> Result<Declaration> {
    let mut given = Options::from_attributes(&mut name.attributes)?;
    if let Some(symbol) = given.text("closure")? {
        given.finish()?;
        closure(symbol, name, is_safe, &signature, owner).map(Declaration::Closure)
    } else if let Some(symbol) = given.text("range")? {
        given.finish()?;
        range(symbol, name, is_safe, &signature, owner).map(Declaration::Range)
    } else if given.flag("helper")? {
        given.finish()?;
        let message = "expected a vector's `as_slice`, `to_vec`, `from_slice` or `get_cloned`";
        let kind = owner.and_then(|_| helper_kind(&signature, is_safe));
        let kind = kind.ok_or_else(|| Error::new(name.ident.span(), message))?;
        Ok(Declaration::Helper(Helper { kind, name, is_safe, signature }))
    } else {
        function(given, name, is_safe, signature, owner).map(Declaration::Function)
    }
}

fn closure(
    symbol: LitStr,
    name: Name,
    is_safe: bool,
    signature: &Signature,
    owner: Option<&Ident>,
) -> Result<Closure> {
    let pointer = match Vec::from_iter(&signature.inputs)[..] {
        [FnArg::Typed(only)] => types::function_pointer(&only.ty),
        _ => None,
    };
    let returns_owner = matches!(&signature.output, ReturnType::Type(_, ty)
        if owner.is_some() && types::last_name(ty) == owner);
    let is_plain = |pointer: &syn::TypeFnPtr| {
        pointer.abi.is_none() && pointer.unsafety.is_none() && pointer.variadic.is_none()
    };
    let has_form = returns_owner && signature.generics.params.is_empty();
    let Some(pointer) = pointer.filter(|pointer| has_form && is_plain(pointer)) else {
        let message = "expected the form `fn from_fn(closure: fn(i32) -> bool) -> Self;`";
        return Err(Error::new(name.ident.span(), message));
    };
    let parameters = pointer.inputs.iter().enumerate();
    let parameters =
        parameters.map(|(index, input)| (format_ident!("argument{index}"), input.ty.clone()));
    let lifetimes = pointer.lifetimes.iter().flat_map(|bound| bound.lifetimes.iter().cloned());
    let (result, throws) = result(pointer.output.clone());
    let call = Function {
        name,
        // Nothing vouches for the lifetime of a reference that the closure returns.
        is_safe: false,
        generics: Generics { params: lifetimes.collect(), ..Generics::default() },
        receiver: Receiver::Raw,
        parameters: parameters.collect(),
        result,
        throws,
        kind: FunctionKind::Ordinary,
        options: FunctionOptions { bridge: Some(symbol.clone()), ..FunctionOptions::default() },
        lowerings: Default::default(),
    };
    Ok(Closure { symbol, call, is_safe })
}

fn range(
    symbol: LitStr,
    name: Name,
    is_safe: bool,
    signature: &Signature,
    owner: Option<&Ident>,
) -> Result<Range> {
    let borrows_self = matches!(Vec::from_iter(&signature.inputs)[..], [FnArg::Receiver(only)]
        if matches!(only.kind, ReceiverKind::Reference(_, _, None)));
    let item = match &signature.output {
        ReturnType::Type(_, ty) => types::iterator_item(ty),
        ReturnType::Default => None,
    };
    match item {
        Some(item) if owner.is_some() && borrows_self && signature.generics.params.is_empty() => {
            Ok(Range { symbol, name, is_safe, item: item.clone() })
        }
        _ => {
            let message = "expected the form `fn iter(&self) -> impl Iterator<Item = T>;`";
            Err(Error::new(name.ident.span(), message))
        }
    }
}

fn helper_kind(signature: &Signature, is_safe: bool) -> Option<HelperKind> {
    let ReturnType::Type(_, result) = &signature.output else { return None };
    Some(match (signature.ident.to_string().as_str(), signature.inputs.last()?) {
        ("as_slice", FnArg::Receiver(_)) if !is_safe => HelperKind::AsSlice,
        ("to_vec", FnArg::Receiver(_)) => HelperKind::ToVec,
        ("from_slice", FnArg::Typed(elements)) => HelperKind::FromSlice(elements.pat.clone()),
        ("get_cloned", FnArg::Typed(index)) => {
            let element = argument_of(argument_of(result, "Option")?, "Own")?;
            HelperKind::GetCloned(index.pat.clone(), Box::new(element.clone()))
        }
        _ => return None,
    })
}

/// The result without its `Result`, and whether it had one.
fn result(output: ReturnType) -> (Option<Type>, bool) {
    let ReturnType::Type(_, declared) = output else { return (None, false) };
    let success = argument_of(&declared, "Result").cloned();
    let throws = success.is_some();
    (Some(success.unwrap_or(*declared)).filter(|ty| !is_unit(ty)), throws)
}

fn function(
    mut given: Options,
    name: Name,
    is_safe: bool,
    signature: Signature,
    owner: Option<&Ident>,
) -> Result<Function> {
    let (is_pure, is_override) = (given.flag("pure")?, given.flag("override")?);
    let is_final = given.flag("final")?;
    given.flag("const")?;
    let options = FunctionOptions {
        is_virtual: given.flag("virtual")? || is_pure || is_override || is_final,
        is_pure,
        is_override,
        is_final,
        cpp_name: given.text("name")?,
        signature: given.text("signature")?,
        convention: given.text("convention")?,
        is_skipped: given.flag("skip")?,
        dispatches: given.flag("dispatches")?,
        is_protected: given.flag("protected")?,
        is_implicit: given.flag("implicit")?,
        link_name: given.text_by_abi("link_name")?,
        shim: given.text("shim")?,
        bridge: given.text("bridge")?,
    };
    let kind = match (given.flag("constructor")?, given.flag("copy")?, given.flag("move")?) {
        (_, true, _) => FunctionKind::Copy,
        (_, _, true) => FunctionKind::Move,
        (true, ..) => FunctionKind::Constructor,
        _ if name.ident == DESTRUCTOR && owner.is_some() => FunctionKind::Destructor,
        _ => FunctionKind::Ordinary,
    };
    given.finish()?;

    let generics = signature.generics;
    if let Some(generic) = generics.params.iter().find(|p| !matches!(p, GenericParam::Lifetime(_)))
    {
        return Err(Error::new(generic.span(), "a C++ function can have only lifetime parameters"));
    }
    if let Some(variadic) = signature.variadic {
        return Err(Error::new(
            variadic.span(),
            "a variadic function needs a shim with fixed parameters",
        ));
    }
    let (mut receiver, mut parameters) = (Receiver::None, Vec::new());
    for (index, input) in signature.inputs.into_iter().enumerate() {
        match input {
            FnArg::Receiver(given) => match (&given.kind, owner) {
                (ReceiverKind::Reference(_, lifetime, None), Some(_)) => {
                    receiver = Receiver::Shared(lifetime.clone())
                }
                (ReceiverKind::Reference(_, lifetime, Some(_)), Some(_)) => {
                    receiver = Receiver::Exclusive(lifetime.clone())
                }
                _ => {
                    let message = "the receiver of a method is `&self` or `this: *mut Self`";
                    return Err(Error::new(given.span(), message));
                }
            },
            FnArg::Typed(typed) => {
                let ident = match *typed.pat {
                    Pat::Ident(pattern) => pattern.ident,
                    Pat::Wild(wild) => format_ident!("argument{index}", span = wild.span()),
                    other => return Err(Error::new(other.span(), "expected a name")),
                };
                let points_to_owner = matches!(&*typed.ty, Type::Ptr(pointer)
                    if matches!(&*pointer.elem, Type::Path(to) if to.path.get_ident() == owner));
                if index == 0 && ident == "this" && owner.is_some() && points_to_owner {
                    receiver = Receiver::Raw;
                } else {
                    parameters.push((ident, *typed.ty));
                }
            }
        }
    }
    let (result, throws) = result(signature.output);
    Ok(Function {
        name,
        is_safe,
        generics,
        receiver,
        parameters,
        result,
        throws,
        kind,
        options,
        lowerings: Default::default(),
    })
}
