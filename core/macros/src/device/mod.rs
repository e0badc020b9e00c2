//! `#[device]`.

mod bounds;
mod function;
mod hiding;
mod standard;
mod traits;

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, quote};
use syn::{Attribute, Error, ImplItem, Item, ItemFn, ItemImpl, Result, parse_quote};

use self::function::Function;
use crate::enums;
use crate::lower::{Root, TRACE_LINTS, last_name, trace_name};

#[derive(Clone, Copy)]
struct Context<'a> {
    root: Root<'a>,
    /// The code stands for another crate's, so it has no copy for the host.
    is_twin: bool,
    /// Nothing will be traced, and the code is known to be in the subset.
    omits_bodies: bool,
}

/// Keeps the item even when it cannot be traced, so that the one error stands alone.
fn beside_the_hosts(context: Context, input: Tokens) -> Result<Tokens> {
    let mut item: Item = syn::parse2(input)?;
    let traces = traces(context, &mut item).unwrap_or_else(Error::into_compile_error);
    Ok(quote!(#item #traces))
}

pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    beside_the_hosts(Context { root, is_twin: false, omits_bodies: false }, input)
}

pub fn expand_own(root: Root, input: Tokens) -> Result<Tokens> {
    beside_the_hosts(
        Context { root, is_twin: false, omits_bodies: !cfg!(feature = "tracer") },
        input,
    )
}

pub fn expand_twins(root: Root, input: Tokens) -> Result<Tokens> {
    let mut item: Item = syn::parse2(input)?;
    let traces = traces(
        Context { root, is_twin: true, omits_bodies: !cfg!(feature = "tracer") },
        &mut item,
    )?;
    let item = matches!(item, Item::Trait(_)).then_some(item);
    Ok(quote!(#item #traces))
}

fn traces(context: Context, item: &mut Item) -> Result<Tokens> {
    match item {
        Item::Fn(function) => {
            mark_inline(&mut function.attrs);
            companion(context, function)
        }
        Item::Impl(block) => {
            for item in &mut block.items {
                let ImplItem::Fn(item) = item else { continue };
                mark_inline(&mut item.attrs);
            }
            match (standard::Trait::of(block), &block.trait_) {
                (Some(standard), _) => standard.implement(context, block),
                (None, Some((path, _))) => {
                    standard::refuse_others(last_name(path))?;
                    traits::implement(context, block)
                }
                (None, None) => inherent(context, block),
            }
        }
        Item::Trait(item) => traits::declare(context, item),
        Item::Enum(item) => enums::local(context.root, item.clone().into()),
        _ => Err(Error::new_spanned(
            item,
            "`#[device]` goes on a function, an `impl` block, a trait or an enum",
        )),
    }
}

/// A call from another crate must inline, to be as fast as a closure.
fn mark_inline(attributes: &mut Vec<Attribute>) {
    if !attributes.iter().any(|attribute| attribute.path().is_ident("inline")) {
        attributes.push(parse_quote!(#[inline]));
    }
}

/// The attributes of an item that goes with one that has these.
fn hidden(beside: &[Attribute]) -> Tokens {
    let lints: Tokens = TRACE_LINTS.parse().expect("it is an attribute");
    let conditions = beside.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#conditions)* #[doc(hidden)] #lints)
}

/// A type of the function's name, to hold its trace. Types and functions have separate namespaces,
/// so every path to the one, renamed or not, also reaches the other.
fn companion(context: Context, item: &ItemFn) -> Result<Tokens> {
    let (name, visibility) = (&item.sig.ident, &item.vis);
    if let Some(receiver) = item.sig.receiver() {
        return Err(Error::new_spanned(receiver, "put `#[device]` on the whole `impl` block"));
    }
    let mut function = Function::new(context, &item.sig, Some(&item.block))?;
    function.require(bounds::implied(context, [&item.sig], [&item.sig.generics], None));
    let trace = function.trace(
        &Ident::new("__trace", name.span()),
        Some(name),
        &[name.to_token_stream()],
    )?;
    let hidden = function.attributes(&[]);
    Ok(quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}

        impl #name {
            #hidden #visibility #trace
        }
    })
}

fn inherent(context: Context, block: &ItemImpl) -> Result<Tokens> {
    let mut traces = Tokens::new();
    for item in &block.items {
        let ImplItem::Fn(item) = item else { continue };
        let mut function = Function::new(context, &item.sig, Some(&item.block))?;
        function.require(bounds::implied(
            context,
            [&item.sig],
            [&block.generics, &item.sig.generics],
            Some(&block.self_ty),
        ));
        let (hidden, visibility) = (function.attributes(&item.attrs), &item.vis);
        let trace = function.trace(&trace_name(&item.sig.ident), None, &[])?;
        traces.extend(
            [trace]
                .into_iter()
                .chain(function.hook(false))
                .map(|item| quote!(#hidden #visibility #item)),
        );
    }
    let (ty, (generics, _, bounds)) = (&block.self_ty, block.generics.split_for_impl());
    Ok(quote!(impl #generics #ty #bounds { #traces }))
}
