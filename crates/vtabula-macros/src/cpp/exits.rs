//! An override that returns a class builds it at each of its exits.
//!
//! As written, the body would have to give one type of constructor from every branch, which could
//! borrow none of its variables. The runtime's `place` module has the other half.

use std::mem;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Expr, FnArg, Ident, ImplItemFn, PatType, ReturnType, Signature, Stmt,
    parse_quote,
};

use super::options::is_cfg;
use super::types::{argument_of, initialized};

/// What an exit gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// An `impl Init<T>`.
    Init,
    /// A `Result<impl Init<T>, Exception>`.
    Result,
    /// What stands within the `Ok` of such a result.
    Ok,
}

/// Rewrites a method that returns a class, and says which kind it is. One that returns a `Result` then
/// returns `impl TryInit<T>`.
pub fn build_at_exits(method: &mut ImplItemFn) -> Option<Exit> {
    let Signature { inputs, output: ReturnType::Type(_, result), .. } = &mut method.sig else {
        return None;
    };
    let success = argument_of(result, "Result");
    let class = initialized(success.unwrap_or(result))?.clone();
    let mut exit = if success.is_some() { Exit::Result } else { Exit::Init };

    let parameters = move_parameters(inputs.iter_mut());
    let body = &mut method.block;
    exit.visit_block_mut(body);
    exit.build_at_end_of(body);
    let private = quote!(::vtabula::__private::cpp);
    let mut defer = quote!(init_with);
    if exit == Exit::Result {
        defer = quote!(try_init_with);
        **result = parse_quote!(impl ::vtabula::cpp::TryInit<#class>);
    }
    let (place, statements) = (place(Span::call_site()), &body.stmts);
    *body = parse_quote!({
        #[allow(unused_imports)]
        use #private::Exit as _;
        #private::#defer::<#class>(move |#place| { #parameters #(#statements)* })
    });
    Some(exit)
}

/// Renames the parameters, and gives statements that bind them again within the closure. It would
/// otherwise capture only what the body uses, and the rest would be dropped before the body runs.
fn move_parameters<'a>(inputs: impl Iterator<Item = &'a mut FnArg>) -> TokenStream {
    let mut statements = TokenStream::new();
    for (index, input) in inputs.enumerate() {
        let FnArg::Typed(PatType { attrs: conditions, pat, .. }) = input else { continue };
        let name = format_ident!("__argument{index}", span = Span::mixed_site());
        let pattern = mem::replace(pat, parse_quote!(#name));
        let attributes = conditions.clone();
        conditions.retain(is_cfg);
        statements.extend(quote! {
            #(#conditions)*
            #[allow(unused_mut)]
            let mut #name = #name;
            #(#attributes)*
            let #pattern = #name;
        });
    }
    statements
}

/// The closure's parameter, which the user's code cannot name. An error about it points to `location`.
fn place(location: Span) -> Ident {
    Ident::new("__place", Span::mixed_site().located_at(location))
}

impl Exit {
    /// A `cfg` may remove the last expression, and so leave the one before it at the end.
    fn build_at_end_of(self, block: &mut Block) {
        for (from_end, statement) in block.stmts.iter_mut().rev().enumerate() {
            let mut value = match statement {
                Stmt::Expr(value, None) => value.clone(),
                Stmt::Macro(call) if call.semi_token.is_none() => {
                    Expr::Verbatim(call.to_token_stream())
                }
                _ => return,
            };
            let is_conditional = split_attributes(&value).0.iter().any(is_cfg);
            if from_end == 0 || is_conditional {
                self.build_at_branches(&mut value);
                *statement = Stmt::Expr(value, None);
            }
            if !is_conditional {
                return;
            }
        }
    }

    /// Has each branch of `value` build the result.
    fn build_at_branches(self, value: &mut Expr) {
        match value {
            Expr::Block(inner) if inner.label.is_none() => self.build_at_end_of(&mut inner.block),
            Expr::Unsafe(inner) => self.build_at_end_of(&mut inner.block),
            Expr::Group(inner) => self.build_at_branches(&mut inner.expr),
            Expr::Paren(inner) => self.build_at_branches(&mut inner.expr),
            Expr::If(branches) => {
                self.build_at_end_of(&mut branches.then_branch);
                if let Some((_, other)) = &mut branches.else_branch {
                    self.build_at_branches(other);
                }
            }
            Expr::Match(branches) => {
                branches.arms.iter_mut().for_each(|arm| self.build_at_branches(&mut arm.body))
            }
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {}
            Expr::Try(tried) if matches!(&*tried.expr, Expr::Call(call) if calls(call, "Err")) => {}
            Expr::Call(call) if self == Self::Result && calls(call, "Err") => {}
            Expr::Call(call) if self == Self::Result && calls(call, "Ok") => {
                Self::Ok.build_at_branches(&mut call.args[0]);
            }
            _ => {
                let written = mem::replace(value, Expr::Verbatim(TokenStream::new()));
                *value = Expr::Verbatim(self.build(&written));
            }
        }
    }

    fn build(self, value: &Expr) -> TokenStream {
        let (attributes, value) = split_attributes(value);
        // An error points to the value, but lints see that the macro wrote this.
        let (span, place) = (Span::call_site().located_at(value.span()), place(value.span()));
        let build = match self {
            Self::Init => quote_spanned!(span=> build_at(#place)),
            Self::Result => quote_spanned!(span=> try_build_at(#place)),
            Self::Ok => quote_spanned!(span=> try_build_at(#place)?),
        };
        quote_spanned!(span=> #(#attributes)* {
            #[allow(unreachable_code, clippy::diverging_sub_expression)]
            let __built = (#value).#build;
            #[allow(unreachable_code)]
            __built
        })
    }
}

/// The attributes before an expression, which may not stand within parentheses, and the rest of it.
fn split_attributes(value: &Expr) -> (Vec<Attribute>, TokenStream) {
    let tokens = value.to_token_stream();
    let split = |input: ParseStream| Ok((input.call(Attribute::parse_outer)?, input.parse()?));
    split.parse2(tokens.clone()).unwrap_or((Vec::new(), tokens))
}

/// Whether it is `variant(value)`.
fn calls(call: &syn::ExprCall, variant: &str) -> bool {
    let Expr::Path(function) = &*call.func else { return false };
    call.args.len() == 1 && function.path.segments.last().is_some_and(|last| last.ident == variant)
}

/// Finds each `return` of the method itself.
impl VisitMut for Exit {
    fn visit_expr_return_mut(&mut self, exit: &mut syn::ExprReturn) {
        visit_mut::visit_expr_return_mut(self, exit);
        if let Some(value) = &mut exit.expr {
            self.build_at_branches(value);
        }
    }

    fn visit_expr_closure_mut(&mut self, _: &mut syn::ExprClosure) {}

    fn visit_expr_async_mut(&mut self, _: &mut syn::ExprAsync) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
