//! From tokens to [`syntax`](super::syntax).

mod functions;

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Fields, Ident, Item, ItemUse, Meta, Result, Signature, Token, UseTree,
    Visibility, braced, token,
};

use super::Errors;
use super::options::{Options, drop_idle_alias, is_conditional};
use super::syntax::{
    Base, Declaration, Definition, Field, Import, Module, Name, Record, RecordOptions, Standard,
};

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
            let (mut attributes, visibility) =
                (input.call(Attribute::parse_outer)?, input.parse()?);
            let (_, ident, _): (Token![type], _, Token![;]) =
                (input.parse()?, input.parse()?, input.parse()?);
            let mut options = Options::from_attributes(&mut attributes)?;
            options.text("name")?;
            drop_idle_alias(&mut attributes, &ident);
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
                drop_idle_alias(&mut item.attrs, &item.ident);
                for variant in &mut item.variants {
                    drop_idle_alias(&mut variant.attrs, &variant.ident);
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
                let held = item.fields.iter().next().map(|field| Box::new(field.ty.clone()));
                module.types.extend(held.map(|ty| (item.ident.clone(), Definition::Alias(ty))));
            }
            Item::Struct(item) => {
                let is_unit = matches!(item.fields, Fields::Unit);
                let name = (&mut item.attrs, &item.vis, &item.ident);
                let mut record = record(name, item.fields.iter_mut())?;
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
                let name = (&mut item.attrs, &item.vis, &item.ident);
                let record = record(name, item.fields.named.iter_mut())?;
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
        drop_idle_alias(&mut attributes, &signature.ident);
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
        UseTree::Glob(_) => Some(None),
        UseTree::Group(group) => group.items.iter().map(name).collect::<Option<_>>().map(Some),
        tree => name(tree).map(|name| Some(vec![name])),
    };
    if let (UseTree::Path(_), Some(names)) = (&item.tree, names) {
        return Ok(Import { path, names });
    }
    Err(Error::new(tree.span(), "expected `use module::{A, B}` or `use module::*`, without `as`"))
}

#[derive(Default)]
struct Representation {
    is_c: bool,
    is_transparent: bool,
    align: Option<u64>,
    pack: Option<u64>,
    /// Any other word, such as an enum's integer.
    integer: Option<Ident>,
}

/// The integer that an enum is, which is `int` unless stated.
pub fn enum_integer(attributes: &[Attribute]) -> Result<Ident> {
    Ok(representation(attributes)?.integer.unwrap_or_else(|| format_ident!("i32")))
}

fn representation(attributes: &[Attribute]) -> Result<Representation> {
    let mut found = Representation::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        let list = syn::punctuated::Punctuated::<Meta, Token![,]>::parse_terminated;
        for meta in attribute.parse_args_with(list)? {
            let number = match &meta {
                Meta::List(list) => Some(list.parse_args::<syn::LitInt>()?.base10_parse()?),
                _ => None,
            };
            let word = meta.path().require_ident()?;
            match word.to_string().as_str() {
                "C" => found.is_c = true,
                "transparent" => found.is_transparent = true,
                "align" => found.align = number,
                "packed" => found.pack = number.or(Some(1)),
                _ => found.integer = Some(word.clone()),
            }
        }
    }
    Ok(found)
}

fn record<'a>(
    (attributes, visibility, ident): (&mut Vec<Attribute>, &Visibility, &Ident),
    members: impl Iterator<Item = &'a mut syn::Field>,
) -> Result<Record> {
    drop_idle_alias(attributes, ident);
    let representation = representation(attributes)?;
    let is_plain = representation.is_c;
    let mut given = Options::from_attributes(attributes)?;
    let cpp_name = given.text("name")?;
    let standard = standard(&mut given, ident.span())?;
    let options = RecordOptions {
        is_named: cpp_name.is_some(),
        cpp_name: cpp_name.map_or_else(|| ident.unraw().to_string(), |name| name.value()),
        is_join: given.flag("join")?,
        rtti_name: given.text_by_abi("rtti_name")?,
        is_final: given.flag("final")?,
        size: given.number("size")?,
        align: given.number("align")?,
        data_size: given.number("data_size")?,
        alignas: given.number("alignas")?.or(representation.align),
        pack: given.number("pack")?.or(representation.pack),
        is_packed: given.flag("packed")?,
        empty_bases: given.flag("empty_bases")?,
        is_pod: (given.flag("pod")? || is_plain) & !given.flag("non_pod")?,
        is_nontrivial: given.flag("nontrivial")? || standard.is_some(),
        has_trivial_copy: given
            .either("trivial_copy", "nontrivial_copy")?
            .or(standard.is_some().then_some(false)),
        is_aggregate: given.either("aggregate", "non_aggregate")?,
        new: given.text("new")?,
        delete: given.text("delete")?,
        no_new: given.flag("no_new")?,
        no_delete: given.flag("no_delete")?,
        no_rtti: given.flag("no_rtti")?,
        is_send: given.flag("send")?,
        is_sync: given.flag("sync")?,
        is_single_thread: given.flag("single_thread")?,
        standard,
    };
    given.finish()?;
    let stray =
        attributes.iter().find(|a| a.path().is_ident("derive") || a.path().is_ident("repr"));
    if let Some(stray) = stray.filter(|_| !is_plain) {
        let message = "a class is opaque, so this cannot apply; a plain struct is `#[repr(C)]`";
        return Err(Error::new(stray.span(), message));
    }

    let (mut bases, mut fields) = (Vec::new(), Vec::new());
    for (index, member) in members.enumerate() {
        let mut given = Options::from_attributes(&mut member.attrs)?;
        if let Some(ident) = &member.ident {
            drop_idle_alias(&mut member.attrs, ident);
        }
        let (ty, span) = (member.ty.clone(), member.ty.span());
        let name = Name {
            attributes: member.attrs.clone(),
            visibility: member.vis.clone(),
            ident: member.ident.clone().unwrap_or_else(|| format_ident!("_{index}", span = span)),
        };
        let is_virtual = given.flag("virtual")?;
        if given.flag("base")? || is_virtual {
            if is_plain || !fields.is_empty() {
                return Err(Error::new(span, "bases come first, and only in a class"));
            }
            bases.push(Base { name, ty, is_virtual });
        } else {
            fields.push(Field {
                name,
                ty,
                is_safe: given.flag("safe")?,
                extent: extent(given.number("size")?, given.number("align")?, span)?,
                bits: given.number("bits")?,
                alignas: given.number("alignas")?,
                is_packed: given.flag("packed")?,
                no_unique_address: given.flag("no_unique_address")?,
            });
        }
        given.finish()?;
    }
    extent(options.size, options.align, ident.span())?;
    let name = Name {
        attributes: attributes.clone(),
        visibility: visibility.clone(),
        ident: ident.clone(),
    };
    let (is_union, is_generic, is_unit, functions, closures, ranges, helpers) = Default::default();
    Ok(Record {
        name,
        options,
        is_plain,
        is_union,
        is_generic,
        is_unit,
        bases,
        fields,
        functions,
        closures,
        ranges,
        helpers,
    })
}

fn standard(given: &mut Options, span: Span) -> Result<Option<Standard>> {
    Ok(match (given.text("string")?, given.text("vector")?, given.text("element")?) {
        (None, None, None) => None,
        (Some(symbol), None, None) => Some(Standard { symbol, element: None }),
        (None, Some(symbol), Some(element)) => {
            Some(Standard { symbol, element: Some(element.parse()?) })
        }
        _ => return Err(Error::new(span, "give either `string`, or `vector` and `element`")),
    })
}

fn extent(size: Option<u64>, align: Option<u64>, span: Span) -> Result<Option<(u64, u64)>> {
    if size.is_some() != align.is_some() {
        return Err(Error::new(span, "give both `size` and `align`"));
    }
    Ok(size.zip(align))
}
