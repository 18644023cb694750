//! The signature of a method, an exported function or a closure: its description, and both ends of a
//! call with it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Error, GenericParam, Result, ReturnType, Type};

use super::all;
use super::closure::Closure;
use super::value::{ResultBorrows, Value};
use crate::interface::arguments::typed_arguments;
use crate::interface::attributes::condition;

/// The most that the library has tuples for.
const MOST_ARGUMENTS: usize = 12;

pub(super) enum Argument {
    Value(Box<Value>),
    Closure(Box<Closure>),
}

pub(super) struct Signature {
    pub arguments: Vec<Argument>,
    pub result: Value,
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
        let syn::Signature { asyncness, safety, generics, output, .. } = function;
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
        if let Some(argument) = typed_arguments(function).find(|it| condition(&it.attrs).is_some())
        {
            return refuse(argument, "have `cfg` on an argument");
        }
        let types = typed_arguments(function).map(|argument| &*argument.ty);
        Self::new(function.paren_token, types, output, borrows)
    }

    pub fn new<'a>(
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
