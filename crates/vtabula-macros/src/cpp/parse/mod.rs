//! From tokens to [`syntax`](super::syntax).

mod functions;
mod records;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Fields, Ident, Item, ItemUse, Result, Signature, Token, UseTree, Visibility,
    braced, token,
};

use super::Errors;
use super::options::{Options, is_conditional, remove_redundant_alias};
use super::syntax::{Declaration, Definition, Import, ImportedNames, Module, Name, Record};
use super::types::is_zero_sized;
pub use records::enum_integer;
use records::{record, representation};

syn::custom_keyword!(safe);

#[derive(Default)]
struct Reader {
    module: Module,
    /// The declarations of each `impl`, which may come before its struct.
    members: Vec<(Ident, Vec<Declaration>)>,
    errors: Errors,
}

pub fn module(options: TokenStream, body: TokenStream) -> Result<Module> {
    let mut reader = Reader::default();
    let mut options = Options::from_tokens(options)?;
    reader.module.target = options.text("target")?;
    reader.module.exceptions = options.text("exceptions")?;
    options.finish()?;
    let items = |input: ParseStream| {
        while !input.is_empty() {
            reader.item(input)?;
        }
        Ok(())
    };
    items.parse2(body)?;

    let Reader { mut module, members, mut errors } = reader;
    for (index, record) in module.records.iter().enumerate() {
        module.types.insert(record.name.ident.clone(), Definition::Record(index));
    }
    for (owner, declarations) in members {
        match module.types.get(&owner) {
            Some(&Definition::Record(index)) if !module.records[index].is_generic => {
                let record = &mut module.records[index];
                for declaration in declarations {
                    match declaration {
                        Declaration::Function(function) => record.functions.push(function),
                        Declaration::Closure(closure) => record.closures.push(closure),
                        Declaration::Range(range) => record.ranges.push(range),
                        Declaration::Helper(helper) => record.helpers.push(helper),
                    }
                }
            }
            _ => errors.add(owner.span(), format!("`{owner}` is no class of this module")),
        }
    }
    errors.finish().map(|()| module)
}

impl Reader {
    fn item(&mut self, input: ParseStream) -> Result<()> {
        if let Some(declaration) = self.declaration(input, None)? {
            // The other kinds need a class, and have been refused without one.
            if let Some(Declaration::Function(function)) = self.errors.keep(declaration) {
                self.module.functions.push(function);
            }
            return Ok(());
        }
        let ahead = input.fork();
        ahead.call(Attribute::parse_outer)?;
        ahead.parse::<Visibility>()?;
        if ahead.peek(Token![impl]) && ahead.peek2(Ident) && ahead.peek3(token::Brace) {
            return self.members(input);
        }
        if ahead.peek(Token![type]) && ahead.peek3(Token![;]) {
            let mut attributes = input.call(Attribute::parse_outer)?;
            let visibility = input.parse()?;
            input.parse::<Token![type]>()?;
            let ident = input.parse()?;
            input.parse::<Token![;]>()?;
            let mut options = Options::from_attributes(&mut attributes)?;
            options.text("name")?;
            remove_redundant_alias(&mut attributes, &ident);
            self.module.incomplete.push(Name { attributes, visibility, ident });
            return options.finish();
        }
        let read = self.rust_item(input.parse()?);
        self.errors.keep(read);
        Ok(())
    }

    fn rust_item(&mut self, mut item: Item) -> Result<()> {
        let module = &mut self.module;
        match &mut item {
            Item::Use(item) if item.attrs.iter().any(|a| a.path().is_ident("cpp")) => {
                Options::from_attributes(&mut item.attrs)?.finish()?;
                module.imports.push(import(item)?);
                item.attrs.push(syn::parse_quote!(#[allow(unused_imports)]));
            }
            // Which of several definitions holds is not known yet, so none is seen through.
            Item::Type(alias) if alias.attrs.iter().any(is_conditional) => {}
            Item::Type(alias) if alias.generics.params.is_empty() => {
                module.types.insert(alias.ident.clone(), Definition::Alias(alias.ty.clone()));
            }
            Item::Enum(item) => {
                let mut options = Options::from_attributes(&mut item.attrs)?;
                options.text("name")?;
                remove_redundant_alias(&mut item.attrs, &item.ident);
                for variant in &mut item.variants {
                    remove_redundant_alias(&mut variant.attrs, &variant.ident);
                }
                let integer = enum_integer(&item.attrs)?;
                module
                    .types
                    .insert(item.ident.clone(), Definition::Alias(syn::parse_quote!(#integer)));
                module.enums.push(item.clone());
                return options.finish();
            }
            Item::Struct(item) if representation(&item.attrs)?.is_transparent => {
                Options::from_attributes(&mut item.attrs)?.finish()?;
                if let Some(field) = item.fields.iter().find(|field| !is_zero_sized(&field.ty)) {
                    let wrapped = Definition::Alias(Box::new(field.ty.clone()));
                    module.types.insert(item.ident.clone(), wrapped);
                }
            }
            Item::Struct(item) => {
                let is_unit = matches!(item.fields, Fields::Unit);

                let mut record =
                    record(&mut item.attrs, &item.vis, &item.ident, item.fields.iter_mut())?;
                record.is_unit = is_unit;
                record.is_generic = !item.generics.params.is_empty();
                if record.is_generic && !record.is_plain {
                    let message = "a class has no parameters: declare each instantiation by itself";
                    return Err(Error::new(item.generics.span(), message));
                }
                let is_plain = record.is_plain;
                module.records.push(record);
                if !is_plain {
                    return Ok(());
                }
            }
            Item::Union(item) => {
                let record =
                    record(&mut item.attrs, &item.vis, &item.ident, item.fields.named.iter_mut())?;
                if !record.is_plain {
                    return Err(Error::new(item.ident.span(), "a union needs `#[repr(C)]`"));
                }
                let is_generic = !item.generics.params.is_empty();
                module.records.push(Record { is_union: true, is_generic, ..record });
            }
            _ => {}
        }
        item.to_tokens(&mut module.verbatim);
        Ok(())
    }

    fn members(&mut self, input: ParseStream) -> Result<()> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        Options::from_attributes(&mut attributes)?.finish()?;
        let (keyword, owner): (Token![impl], Ident) = (input.parse()?, input.parse()?);
        let content;
        braced!(content in input);
        let (mut declared, mut verbatim) = (Vec::new(), Vec::new());
        while !content.is_empty() {
            match self.declaration(&content, Some(&owner))? {
                Some(declaration) => declared.extend(self.errors.keep(declaration)),
                None => verbatim.push(content.parse::<syn::ImplItem>()?),
            }
        }
        if !verbatim.is_empty() {
            self.module.verbatim.extend(quote!(#(#attributes)* #keyword #owner { #(#verbatim)* }));
        }
        if !declared.is_empty() {
            self.members.push((owner, declared));
        }
        Ok(())
    }

    /// Reads a function without a body, if that comes next. The inner error leaves the rest readable.
    fn declaration(
        &mut self,
        input: ParseStream,
        owner: Option<&Ident>,
    ) -> Result<Option<Result<Declaration>>> {
        use syn::parse::discouraged::Speculative;

        let ahead = input.fork();
        let (mut attributes, visibility) = (ahead.call(Attribute::parse_outer)?, ahead.parse()?);
        let is_safe = ahead.peek2(Token![fn]) && ahead.parse::<Option<safe>>()?.is_some();
        if !(ahead.peek(Token![fn]) || ahead.peek(Token![unsafe]) && ahead.peek2(Token![fn])) {
            return Ok(None);
        }
        let mut signature: Signature = ahead.parse()?;
        if ahead.parse::<Option<Token![;]>>()?.is_none() {
            return Ok(None);
        }
        input.advance_to(&ahead);
        if let Some(owner) = owner {
            signature = syn::parse2(replace_self(signature.into_token_stream(), owner))?;
        }
        remove_redundant_alias(&mut attributes, &signature.ident);
        let name = Name { attributes, visibility, ident: signature.ident.clone() };
        Ok(Some(functions::declaration(name, is_safe, signature, owner)))
    }
}

fn replace_self(tokens: TokenStream, owner: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => {
            let mut owner = owner.clone();
            owner.set_span(ident.span());
            owner.into()
        }
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), owner));
            replaced.set_span(group.span());
            replaced.into()
        }
        other => other,
    };
    tokens.into_iter().map(replace).collect()
}

/// Reads `use path::{A, B}`, `use path::A` or `use path::*`.
fn import(item: &ItemUse) -> Result<Import> {
    let (mut path, mut tree) = (item.leading_colon.to_token_stream(), &item.tree);
    while let UseTree::Path(segment) = tree {
        segment.ident.to_tokens(&mut path);
        segment.colon2_token.to_tokens(&mut path);
        tree = &segment.tree;
    }
    let name = |tree: &UseTree| match tree {
        UseTree::Name(name) => Some(name.ident.clone()),
        _ => None,
    };
    let names = match tree {
        UseTree::Glob(_) => Some(ImportedNames::All),
        UseTree::Group(group) => {
            group.items.iter().map(name).collect::<Option<_>>().map(ImportedNames::Only)
        }
        tree => name(tree).map(|name| ImportedNames::Only(vec![name])),
    };
    if let (UseTree::Path(_), Some(names)) = (&item.tree, names) {
        return Ok(Import { path, names });
    }
    Err(Error::new(tree.span(), "expected `use module::{A, B}` or `use module::*`, without `as`"))
}
