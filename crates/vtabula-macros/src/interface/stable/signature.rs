//! The signature of a method, an exported function or a closure: its description, and both ends of a
//! call with it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Error, FnArg, GenericParam, Lifetime, PathArguments, Result, ReturnType, Type, TypeParamBound,
    parse_quote,
};

use super::super::attributes::condition;
use super::super::object::last_name;
use super::super::tokens::ungrouped;
use super::all;
use super::lifetimes::{Borrows, inferred, inferred_outside};
use super::refusals::refuse_by_syntax;

/// The most that the library has tuples for.
const MOST_ARGUMENTS: usize = 12;

/// What a result may borrow from.
#[derive(Clone, Copy)]
pub(super) enum ResultBorrows<'a> {
    /// The receiver, whose lifetime may have a name.
    FromSelf(Option<&'a Lifetime>),
    Nothing,
}

/// A type that the library's traits cover.
pub(super) struct Value {
    ty: Type,
    /// Whether its borrows are described as `'static`.
    is_static: bool,
}

impl Value {
    /// An argument or a field. Its lifetimes stay as they are.
    pub fn new(ty: &Type) -> Result<Self> {
        refuse_by_syntax(ty)?;
        Ok(Self { ty: ty.clone(), is_static: Borrows::of(ty)?.has_static })
    }

    fn result(output: &ReturnType, allowed: ResultBorrows) -> Result<Self> {
        let ReturnType::Type(_, ty) = output else { return Self::new(&parse_quote!(())) };
        let value = Self::new(ty)?.with_inferred_lifetimes();
        let mut borrows = Borrows::of(ty)?.others.into_iter();
        let (refused, lender) = match allowed {
            ResultBorrows::FromSelf(own) => {
                (borrows.find(|it| it.ident != "_" && Some(it) != own), "borrow only from `self`")
            }
            ResultBorrows::Nothing => (borrows.next(), "have only `'static` borrows"),
        };
        if refused.is_some() {
            let message = format!(
                "this result crosses to or from a plugin, so it can {lender}; return an owned value"
            );
            return Err(Error::new_spanned(ty, message));
        }
        Ok(Self {
            is_static: value.is_static || matches!(allowed, ResultBorrows::Nothing),
            ..value
        })
    }

    pub fn with_inferred_lifetimes(&self) -> Self {
        Self { ty: inferred(&self.ty), ..*self }
    }

    /// The type that is lowered and lifted.
    pub fn crossing_type(&self) -> TokenStream {
        let ty = &self.ty;
        if self.is_static { quote_spanned!(ty.span()=> __plugin::Static<#ty>) } else { quote!(#ty) }
    }

    /// `value` as the crossing type. In a pattern, it undoes that.
    pub fn wrap(&self, value: impl ToTokens) -> TokenStream {
        if self.is_static { quote!(__plugin::Static(#value)) } else { quote!(#value) }
    }

    /// As [`Self::wrap`], for a reference.
    pub fn wrap_reference(&self, value: impl ToTokens) -> TokenStream {
        if self.is_static { quote!(__plugin::Static::from_ref(#value)) } else { quote!(#value) }
    }

    /// Undoes [`Self::wrap`] in an expression.
    pub fn unwrap(&self, value: TokenStream) -> TokenStream {
        if self.is_static { quote!(#value.0) } else { value }
    }

    /// One of the constants of its `Stable`.
    pub fn constant(&self, name: &str) -> TokenStream {
        let (ty, name) = (self.crossing_type(), Ident::new(name, Span::call_site()));
        quote!(<#ty as __plugin::Stable>::#name)
    }

    /// An item that fails at this type if the library's function `check` finds a reason to.
    fn check(&self, check: TokenStream) -> TokenStream {
        let description = self.constant("TYPE");
        let panic = quote_spanned!(self.ty.span()=> ::core::panic!("{}", __problem));
        let problem = Ident::new("__problem", self.ty.span());
        quote!(const _: () = if let ::core::option::Option::Some(#problem) = __plugin::#check(#description) { #panic };)
    }
}

/// `&dyn Fn(..)` or `&mut dyn FnMut(..)`.
struct Closure {
    is_exclusive: bool,
    /// `Send` and `Sync`, in that order, if it has them.
    auto_traits: Vec<&'static str>,
    signature: Signature,
    written: Type,
    /// The same type, in names that nothing can hide. Both ends coerce to it, which proves the rest.
    ty: TokenStream,
}

impl Closure {
    fn parse(ty: &Type) -> Option<Result<Self>> {
        let Type::Reference(reference) = ungrouped(ty) else { return None };
        let Type::TraitObject(object) = ungrouped(&reference.elem) else { return None };
        let traits = || {
            object.bounds.iter().filter_map(|bound| match bound {
                TypeParamBound::Trait(bound) => Some(bound),
                _ => None,
            })
        };
        let (binder, name, list) =
            traits().find_map(|bound| match &bound.path.segments.last()?.arguments {
                PathArguments::Parenthesized(list) => {
                    Some((bound.lifetimes.as_ref(), last_name(bound), list))
                }
                _ => None,
            })?;
        let is_exclusive = reference.mutability.is_some();
        let mut auto_traits = vec!["Send", "Sync"];
        auto_traits.retain(|wanted| traits().any(|bound| last_name(bound) == wanted));
        let is_static = reference.lifetime.as_ref().is_some_and(|it| it.ident == "static");
        if name != if is_exclusive { "FnMut" } else { "Fn" }
            || traits().count() != 1 + auto_traits.len()
            || is_static
        {
            let message = "a closure crosses to or from a plugin for one call, as `&dyn Fn(..)` or \
                           `&mut dyn FnMut(..)`, with `Send` and `Sync` if need be; one that is kept \
                           has to be an object of a stable interface";
            return Some(Err(Error::new_spanned(ty, message)));
        }
        let inputs = list.inputs.iter().map(|input| &input.ty);
        let signature =
            Signature::new(list.paren_token, inputs.clone(), &list.output, ResultBorrows::Nothing);
        let written = ty.clone();
        Some(signature.map(|signature| {
            let (mutability, name) = (reference.mutability, Ident::new(&name.to_string(), Span::call_site()));
            let inputs = inputs.map(|ty| inferred_outside(binder, ty));
            let output = &signature.result.ty;
            let markers = auto_traits.iter().map(|name| Ident::new(name, Span::call_site()));
            let ty = quote! {
                &#mutability (dyn #binder ::core::ops::#name(#(#inputs),*) -> (#output) #(+ ::core::marker::#markers)*)
            };
            Self { is_exclusive, auto_traits, signature, written, ty }
        }))
    }

    /// Whether the library has an impl for it, as far as its arguments show.
    fn has_common_shape(&self) -> bool {
        let arguments = &self.signature.arguments;
        let is_owned =
            |ty: &Type| Borrows::of(ty).is_ok_and(|it| !it.has_static && it.others.is_empty());
        let fits = |argument: &Argument| match argument {
            Argument::Closure(_) => false,
            Argument::Value(value) => match ungrouped(&value.ty) {
                Type::Reference(reference) if !value.is_static => {
                    let most = if reference.mutability.is_some() { 1 } else { 2 };
                    arguments.len() <= most && is_owned(&reference.elem)
                }
                ty => is_owned(ty),
            },
        };
        self.auto_traits.is_empty() && arguments.len() <= 3 && arguments.iter().all(fits)
    }

    fn description(&self) -> TokenStream {
        let (reference, name) = if self.is_exclusive { ("&mut ", "FnMut") } else { ("&", "Fn") };
        let (open, close) = if self.auto_traits.is_empty() { ("", "") } else { ("(", ")") };
        let markers: String = self.auto_traits.iter().map(|name| format!(" + {name}")).collect();
        let (start, end) = (format!("{reference}{open}dyn {name}"), markers + close);
        let signature = self.signature.description(None);
        quote!(&[__plugin::Piece::Text(#start), #signature, __plugin::Piece::Text(#end)])
    }

    /// Statements that turn the closure in `name` into the library's `Closure`.
    fn send(&self, name: &Ident) -> TokenStream {
        let (ty, signature) = (&self.ty, &self.signature);
        let receiver = if self.is_exclusive { quote!(exclusive) } else { quote!(shared) };
        let body = signature.body(quote!((__call.#receiver())), None);
        let (arguments, result) = (signature.argument_types(), signature.result_type());
        quote! {
            let mut #name: #ty = #name;
            let #name = __plugin::Closure::new::<#ty, #arguments, #result, _>(&mut #name, #body);
        }
    }

    /// Statements that undo [`Self::send`], in the other library.
    fn receive(&self, name: &Ident) -> TokenStream {
        let (ty, mutability) = (&self.ty, self.is_exclusive.then(|| quote!(mut)));
        let function = |arguments, result| quote!(__plugin::Closure::call::<#arguments, #result>);
        let call = self.signature.call(function, quote!(&__closure,));
        let parameters = self.signature.argument_names();
        quote! {
            let __closure = #name;
            let #name: #ty = &#mutability |#(#parameters),*| #call;
        }
    }
}

enum Argument {
    Value(Box<Value>),
    Closure(Box<Closure>),
}

pub(super) struct Signature {
    arguments: Vec<Argument>,
    result: Value,
    /// That of generated code, which rustc's errors show at the list of arguments.
    span: Span,
}

impl Signature {
    pub fn of_function(function: &syn::Signature, borrows: ResultBorrows) -> Result<Self> {
        let refuse = |place: &dyn ToTokens, what: &str| {
            let message =
                format!("a function that is called across a plugin's boundary cannot {what}");
            Err(Error::new_spanned(place, message))
        };
        let syn::Signature { asyncness, safety, generics, inputs, output, .. } = function;
        if let Some(keyword) = asyncness {
            return refuse(keyword, "be `async`");
        }
        if let syn::Safety::Unsafe(keyword) = safety {
            return refuse(keyword, "be `unsafe`: no check could compare two sides' contracts");
        }
        if let Some(it) = generics.params.iter().find(|it| !matches!(it, GenericParam::Lifetime(_)))
        {
            return refuse(it, "be generic");
        }
        let arguments = inputs.iter().filter_map(|input| match input {
            FnArg::Typed(argument) => Some(argument),
            FnArg::Receiver(_) => None,
        });
        if let Some(argument) = arguments.clone().find(|it| condition(&it.attrs).is_some()) {
            return refuse(argument, "have `cfg` on an argument");
        }
        Self::new(function.paren_token, arguments.map(|argument| &*argument.ty), output, borrows)
    }

    fn new<'a>(
        parentheses: syn::token::Paren,
        inputs: impl IntoIterator<Item = &'a Type>,
        output: &ReturnType,
        borrows: ResultBorrows,
    ) -> Result<Self> {
        let arguments = inputs.into_iter().enumerate().map(|(position, ty)| {
            if position == MOST_ARGUMENTS {
                let message =
                    "a call to or from a plugin can have 12 arguments; put more in a struct";
                return Err(Error::new_spanned(ty, message));
            }
            match Closure::parse(ty) {
                Some(closure) => closure.map(|it| Argument::Closure(Box::new(it))),
                None => Ok(Argument::Value(Box::new(Value::new(ty)?.with_inferred_lifetimes()))),
            }
        });
        let span = Span::call_site().located_at(parentheses.span.join());
        Ok(Self { arguments: all(arguments)?, result: Value::result(output, borrows)?, span })
    }

    /// Refuses the arguments that a host, which has no macro for an exported function, could not pass.
    pub fn check_for_export(&self) -> Result<()> {
        let check = |argument: &Argument| match argument {
            Argument::Value(value) if value.is_static => Err(Error::new_spanned(
                &value.ty,
                "an exported function borrows its arguments only for the call; take an owned value, \
                 an `Arc`, or a struct with a `'static` field",
            )),
            Argument::Closure(closure) if !closure.has_common_shape() => Err(Error::new_spanned(
                &closure.written,
                "an exported function's closure has no auto traits, and takes one `&mut`, up to two \
                 references and owned values, or three owned values; a method's can take anything",
            )),
            _ => Ok(()),
        };
        all(self.arguments.iter().map(check)).map(drop)
    }

    /// Whether the crossing types are the arguments' own.
    pub fn sends_arguments_as_they_are(&self) -> bool {
        self.arguments.iter().all(|it| matches!(it, Argument::Value(value) if !value.is_static))
    }

    pub fn argument_names(&self) -> Vec<Ident> {
        (0..self.arguments.len()).map(|position| format_ident!("__argument{position}")).collect()
    }

    /// A tuple of the arguments' crossing types.
    pub fn argument_types(&self) -> TokenStream {
        let types = self.arguments.iter().map(|argument| match argument {
            Argument::Value(value) => value.crossing_type(),
            Argument::Closure(_) => quote!(__plugin::Closure<'_>),
        });
        quote_spanned!(self.span=> (#(#types,)*))
    }

    pub fn result_type(&self) -> TokenStream {
        self.result.crossing_type()
    }

    pub fn result_description(&self) -> TokenStream {
        self.result.constant("TYPE")
    }

    /// A statement that builds only if `callee` is safe to call. The real call stands in an `unsafe`
    /// block, where it could be one that needs a `#[target_feature]`.
    pub fn safety_proof(&self, callee: TokenStream, has_receiver: bool) -> TokenStream {
        let (receiver, names) = (has_receiver.then(|| quote!(__this,)), self.argument_names());
        quote_spanned!(self.span=> let _ = |#receiver #(#names),*| #callee(#receiver #(#names),*);)
    }

    /// The pieces that follow a function's name.
    pub fn description(&self, receiver: Option<&str>) -> TokenStream {
        let receiver = receiver.map(|text| quote!(&[__plugin::Piece::Text(#text)]));
        let arguments = receiver.into_iter().chain(self.arguments.iter().map(|it| match it {
            Argument::Value(value) => value.constant("TYPE"),
            Argument::Closure(closure) => closure.description(),
        }));
        let result = self.result_description();
        quote! {
            __plugin::Piece::Text("("),
            __plugin::Piece::List(&[#(#arguments),*]),
            __plugin::Piece::Text(")"),
            __plugin::Piece::Result(#result)
        }
    }

    /// Items that fail at each type that cannot stand where it does.
    pub fn checks(&self) -> TokenStream {
        let arguments = self.arguments.iter().map(|argument| match argument {
            Argument::Value(value) => value.check(quote!(check_argument)),
            Argument::Closure(closure) => closure.signature.checks(),
        });
        arguments.chain([self.result.check(quote!(check_result))]).collect()
    }

    /// The arguments as a tuple of their crossing types: an expression or a pattern.
    fn crossing_arguments(&self) -> TokenStream {
        let values = self.arguments.iter().zip(self.argument_names()).map(|(it, name)| match it {
            Argument::Value(value) => value.wrap(name),
            Argument::Closure(_) => quote!(#name),
        });
        quote!((#(#values,)*))
    }

    fn for_closures(&self, statements: fn(&Closure, &Ident) -> TokenStream) -> TokenStream {
        let of_argument = |(argument, name): (&Argument, Ident)| match argument {
            Argument::Value(_) => None,
            Argument::Closure(closure) => Some(statements(closure, &name)),
        };
        self.arguments.iter().zip(self.argument_names()).filter_map(of_argument).collect()
    }

    /// The caller's end: an expression that passes the [named](Self::argument_names) arguments, after
    /// `leading` ones, to the library's `function` for the crossing types.
    pub fn call(
        &self,
        function: impl FnOnce(TokenStream, TokenStream) -> TokenStream,
        leading: TokenStream,
    ) -> TokenStream {
        let function = function(self.argument_types(), self.result_type());
        let (closures, arguments) = (self.for_closures(Closure::send), self.crossing_arguments());
        let result = self.result.wrap(quote!(__result));
        quote_spanned!(self.span=> unsafe {
            #closures
            let #result = #function(#leading #arguments);
            __result
        })
    }

    /// The callee's end: a closure that passes the arguments of a `__call` to `callee`. It has to
    /// stand in an `unsafe` block.
    pub fn body(&self, callee: TokenStream, receiver: Option<TokenStream>) -> TokenStream {
        let (arguments, types) = (self.crossing_arguments(), self.argument_types());
        let (closures, names) = (self.for_closures(Closure::receive), self.argument_names());
        let (receiver, result_type) = (receiver.into_iter(), self.result_type());
        let result = self.result.wrap(quote!(__result));
        quote_spanned! {self.span=>
            #[inline(always)]
            |__call| {
                let #arguments = __call.arguments::<#types>();
                #closures
                let __result = #callee(#(#receiver,)* #(#names),*);
                __call.finish::<#result_type>(#result);
            }
        }
    }
}
