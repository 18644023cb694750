//! `#[cpp]` on the `impl` of a subclass's trait. It notes which methods are there, so that the other
//! slots keep the base's own functions.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, Generics, Ident, ImplItem, ImplItemFn, ItemImpl, Lifetime, PatType,
    PathArguments, ReceiverKind, Result, ReturnType, Signature, Token, Type, parse_quote,
};

use super::exits::{Exit, build_at_exits};
use super::invocation::compiles_dead_code;
use super::options::{Options, is_cfg};
use super::types::{argument_of, last_name, name_elided};

/// The trait's hidden items for one method.
pub struct HiddenItems {
    /// A constant that says whether it is overridden.
    pub state: Ident,
    /// A constant whose type says whether that takes an `unsafe impl`.
    pub kind: Ident,
    /// The method again, with a guarded `Super`. This is the one that C++ calls.
    pub with_base: Ident,
    /// A method that may throw and returns a class, again, with a result that fails as it is built.
    pub fallible: Ident,
}

impl HiddenItems {
    pub fn of(method: &Ident) -> Self {
        Self {
            state: format_ident!("__overrides_{}", method, span = method.span()),
            kind: format_ident!("__kind_of_{}", method, span = method.span()),
            with_base: format_ident!("__with_base_{}", method, span = method.span()),
            fallible: format_ident!("__fallible_{}", method, span = method.span()),
        }
    }
}

/// The constant that a trait requires, so that an `impl` without the attribute does not compile.
pub fn missing_attribute_guard() -> Ident {
    format_ident!("PUT_THE_VTABULA_CPP_ATTRIBUTE_ON_THIS_IMPL")
}

/// The constant that tells the trait from every other, so that a promise holds for one trait only.
pub fn trait_identity() -> Ident {
    format_ident!("__IDENTITY")
}

/// The function that can be named only if the subclass fills every slot, or accepts an empty one.
pub fn fills_every_slot(span: Span) -> Ident {
    Ident::new("__fills_every_slot", span)
}

/// The constant that says whether rustc compiles even the methods of the `impl` that nothing calls.
pub fn keeps_dead_code() -> Ident {
    format_ident!("__KEEPS_DEAD_CODE")
}

/// A statement that stops the build unless the constant `is_allowed` holds. In a generic function it
/// does so only if something calls that function.
pub fn refuse_bare_call(method: &Ident, is_allowed: &TokenStream) -> TokenStream {
    let message = format!(
        "`{method}` needs the C++ object, as it is inherited, takes a `Super`, or returns a `Result` \
         of a class: call it on the `Subclass` or on `base.this()`, not on the Rust value"
    );
    quote!(const { ::core::assert!(#is_allowed, #message) };)
}

/// The value of a method that cannot run without its C++ object.
pub fn needs_object(method: &Ident, returns_init: bool, throws: bool) -> TokenStream {
    let private = quote!(::vtabula::__private::cpp);
    let result = match (returns_init, throws) {
        (false, _) => quote!(_),
        (true, false) => quote!(#private::Never),
        (true, true) => quote!(::core::result::Result<#private::Never, _>),
    };
    let name = method.to_string();
    quote!(#private::needs_object::<#result>(#name))
}

/// The lifetime of `&self`, which a `Super` shares. An elided one is added to `generics`.
pub fn name_borrow_of_self(named: Option<&Lifetime>, generics: &mut Generics) -> Lifetime {
    named.filter(|lifetime| lifetime.ident != "_").cloned().unwrap_or_else(|| {
        generics.params.insert(0, parse_quote!('__self));
        parse_quote!('__self)
    })
}

/// Lets an override return what it borrows through its `Super`, as it may through `&self`.
fn tie_base_to_self(signature: &mut Signature) -> Option<()> {
    let mut inputs = signature.inputs.iter_mut();
    let (FnArg::Receiver(receiver), FnArg::Typed(base)) = (inputs.next()?, inputs.next()?) else {
        return None;
    };
    let class = argument_of(&base.ty, "Super")?.clone();
    let ReceiverKind::Reference(_, lifetime, _) = &mut receiver.kind else { return None };
    let Type::Path(ty) = &mut *base.ty else { return None };
    let this = name_borrow_of_self(lifetime.as_ref(), &mut signature.generics);
    ty.path.segments.last_mut()?.arguments =
        PathArguments::AngleBracketed(parse_quote!(<#this, #class>));
    if let ReturnType::Type(_, result) = &mut signature.output {
        **result = name_elided(result, &this);
    }
    *lifetime = Some(this);
    Some(())
}

/// Has the method take its `Super` behind a guard, which opens only if that is safe or promised.
fn guard_base(method: &mut ImplItemFn, promise: Option<Token![unsafe]>) {
    let Some(FnArg::Typed(base)) = method.sig.inputs.iter_mut().nth(1) else { return };
    let (pattern, ty) = (base.pat.clone(), base.ty.clone());
    let guarded = Ident::new("__guarded_base", ty.span());
    let opened = match promise {
        Some(promise) => {
            quote!(#promise { ::vtabula::__private::cpp::Guarded::open_vouched(#guarded) })
        }
        None => quote_spanned!(ty.span()=> ::vtabula::__private::cpp::Guarded::open(#guarded)),
    };
    let attributes = std::mem::take(&mut base.attrs);
    *base = PatType {
        pat: Box::new(parse_quote!(#guarded)),
        ty: Box::new(parse_quote!(::vtabula::__private::cpp::Guarded<#ty, Self>)),
        ..base.clone()
    };
    let opening = parse_quote! {
        #(#attributes)*
        #[allow(clippy::undocumented_unsafe_blocks)]
        let #pattern = #opened;
    };
    method.block.stmts.insert(0, opening);
}

pub fn expand(options: &TokenStream, mut item: ItemImpl) -> Result<TokenStream> {
    Options::from_tokens(options.clone())?.finish()?;
    item.modifiers.require_empty()?;
    let Some((subclassed, _)) = item.trait_.clone() else {
        let message = "expected `impl ClassImpl for Type`; a class's members go in its module";
        return Err(Error::new(item.impl_token.span, message));
    };
    let promise = item.unsafety.take();
    let private = quote!(::vtabula::__private::cpp);
    let missing_attribute_guard = missing_attribute_guard();
    let fills_every_slot = fills_every_slot(subclassed.span());
    let check = quote_spanned!(subclassed.span()=> _ = <Self as #subclassed>::#fills_every_slot;);
    let mut added = quote!(const #missing_attribute_guard: () = { #check };);
    if compiles_dead_code() {
        let keeps_dead_code = keeps_dead_code();
        added.extend(quote!(const #keeps_dead_code: bool = true;));
    }
    for member in &mut item.items {
        if let ImplItem::Macro(call) = member {
            let message =
                "`#[cpp]` cannot see the overrides within a macro: have it write the whole `impl`";
            return Err(Error::new(call.mac.path.span(), message));
        }
        let ImplItem::Fn(method) = member else { continue };
        let HiddenItems { state, kind, with_base, fallible } = HiddenItems::of(&method.sig.ident);
        let conditions = method.attrs.iter().filter(|attribute| is_cfg(attribute));
        let conditions = quote!(#(#conditions)*);
        let written = method.sig.clone();
        let identity = trait_identity();
        let value = match promise {
            Some(promise) => {
                quote!(#promise { #private::Override::vouched(<Self as #subclassed>::#identity) })
            }
            None => quote_spanned! { method.sig.ident.span()=>
                ::vtabula::__private::cpp::Override::safe(&<Self as #subclassed>::#kind)
            },
        };
        added.extend(quote! {
            #conditions
            #[allow(non_upper_case_globals, clippy::undocumented_unsafe_blocks)]
            const #state: #private::Override<Self> = #value;
        });
        let exit = build_at_exits(method);
        let shown = if let Some(shown) = without_base(&written) {
            method.sig.ident = with_base;
            tie_base_to_self(&mut method.sig);
            guard_base(method, promise);
            shown
        } else if exit == Some(Exit::Result) {
            method.sig.ident = fallible;
            written
        } else {
            continue;
        };
        let stand_in = stand_in(&shown);
        added.extend(quote!(#conditions #[allow(unused)] #[inline] #stand_in));
    }
    item.items.push(ImplItem::Verbatim(added));
    Ok(item.into_token_stream())
}

/// For a method that takes a `Super`, the signature that the trait shows.
fn without_base(signature: &Signature) -> Option<Signature> {
    let mut signature = signature.clone();
    let Some(FnArg::Typed(base)) = signature.inputs.iter().nth(1) else { return None };
    last_name(&base.ty).filter(|name| *name == "Super")?;
    let others = signature.inputs.into_iter().enumerate().filter(|(index, _)| *index != 1);
    signature.inputs = others.map(|(_, input)| input).collect();
    Some(signature)
}

/// The method that the trait shows, where a hidden one has the override's body.
fn stand_in(signature: &Signature) -> TokenStream {
    let (returns_init, throws) = match &signature.output {
        ReturnType::Default => (false, false),
        ReturnType::Type(_, ty) => {
            let success = argument_of(ty, "Result");
            (matches!(success.unwrap_or(ty), Type::ImplTrait(_)), success.is_some())
        }
    };
    // The size keeps rustc from evaluating the condition before the function is called.
    let never = quote!(::core::mem::size_of::<Subclass>() == usize::MAX);
    let refusal = (!compiles_dead_code()).then(|| refuse_bare_call(&signature.ident, &never));
    let value = needs_object(&signature.ident, returns_init, throws);
    // This method need not be generic, so the refusal stands in a function that is.
    quote! {
        #signature {
            #[inline(never)]
            fn called_on_rust_value<Subclass>() {
                #refusal
            }
            called_on_rust_value::<Self>();
            #value
        }
    }
}
