//! A user's own traits. Each function gains its trace as a hidden one of the same trait, so the compiler finds the two alike.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::quote;
use syn::{
    ImplItem, ItemImpl, ItemTrait, Result, Signature, TraitItem, Type, WherePredicate, parse_quote,
};

use super::function::Function;
use super::{Context, bounds, hidden, hiding, mark_inline, standard};
use crate::lower::trace_name;

/// The compiler's error names this function, if the trait or an `impl` of it lacks the attribute.
fn marker() -> Tokens {
    let hidden = hidden(&[]);
    quote!(#hidden fn __put_device_on_the_trait_and_on_each_impl() where Self: ::core::marker::Sized)
}

pub fn declare(context: Context, item: &mut ItemTrait) -> Result<Tokens> {
    let functions = item
        .items
        .iter()
        .filter_map(|item| if let TraitItem::Fn(it) = item { Some(it.clone()) } else { None });
    let (functions, root, name) = (Vec::from_iter(functions), context.root, item.ident.clone());
    let (own, arguments): (Type, _) = (parse_quote!(Self), item.generics.split_for_impl().1);

    // A default body may call any of the others, so each has the bounds of all.
    let mut scope = item.generics.clone();
    scope.params.push(syn::GenericParam::Type(Ident::new("Self", name.span()).into()));
    let mut shared = bounds::implied(context, functions.iter().map(|it| &it.sig), [&scope], None);
    if !context.is_twin {
        shared.push(parse_quote!(Self: ::core::marker::Sized));
    }
    if !context.is_twin && functions.iter().any(|function| function.sig.receiver().is_some()) {
        shared.push(parse_quote!(Self: #root::__private::Owned));
    }
    let mut traces = Vec::new();
    for function in &functions {
        let (ident, hidden) = (&function.sig.ident, hidden(&function.attrs));
        let traced = traced(context, &function.sig, function.default.as_ref(), shared.clone())?;
        let paths =
            Vec::from_iter((!context.is_twin).then(|| quote!(<Self as #name #arguments>::#ident)));
        let trace = traced.trace(&trace_name(ident), None, &paths)?;
        traces.extend(
            [trace]
                .into_iter()
                .chain(traced.hook(!context.is_twin))
                .map(|item| TraitItem::Verbatim(quote!(#hidden #[allow(deprecated)] #item))),
        );
    }
    if context.is_twin {
        item.items = traces;
        return Ok(Tokens::new());
    }

    let operators =
        bounds::paths(&item.supertraits).filter_map(|path| standard::as_bound(root, &own, path));
    for operator in Vec::from_iter(operators) {
        let more: syn::TypeImplTrait = parse_quote!(impl #operator);
        item.supertraits.extend(more.bounds);
    }
    for item in &mut item.items {
        if let TraitItem::Fn(syn::TraitItemFn { attrs, default: Some(_), .. }) = item {
            mark_inline(attrs);
        }
    }
    hiding::mark_methods(item)?;
    let marker = marker();
    item.items.extend(traces.into_iter().chain([TraitItem::Verbatim(quote!(#marker;))]));
    Ok(hiding::check_of(item, &functions))
}

pub fn implement(context: Context, block: &mut ItemImpl) -> Result<Tokens> {
    let functions = block
        .items
        .iter()
        .filter_map(|item| if let ImplItem::Fn(it) = item { Some(it.clone()) } else { None });
    let (functions, path) =
        (Vec::from_iter(functions), block.trait_.clone().expect("it is a trait's").0);
    let (mut traces, any) = (Vec::new(), hiding::any_instance(block));
    for function in &functions {
        let (ident, hidden) = (&function.sig.ident, hidden(&function.attrs));
        let found =
            hiding::is_checked_in_its_trace(block, &function.sig).then(|| quote!(<#any>::#ident));
        let paths = Vec::from_iter([quote!(<Self as #path>::#ident)].into_iter().chain(found));
        let trace = traced(context, &function.sig, Some(&function.block), Vec::new())?.trace(
            &trace_name(ident),
            None,
            &paths,
        )?;
        traces.push(ImplItem::Verbatim(quote!(#hidden #[allow(deprecated)] #trace)));
    }

    // A trace may not ask more than the trait's does, so the `impl` must.
    let own = &*block.self_ty;
    let implied =
        bounds::implied(context, functions.iter().map(|it| &it.sig), [&block.generics], Some(own));
    let (hiding::Calls { beside, within }, marker) = (hiding::calls(block, &functions)?, marker());
    traces.push(ImplItem::Verbatim(quote!(#marker { #within })));
    block.items.extend(traces);
    block.generics.make_where_clause().predicates.extend(implied);
    Ok(beside)
}

fn traced<'a>(
    context: Context<'a>,
    signature: &'a Signature,
    body: Option<&'a syn::Block>,
    shared: Vec<WherePredicate>,
) -> Result<Function<'a>> {
    let mut function = Function::new(context, signature, body)?;
    function.require(shared.into_iter().chain(bounds::implied(
        context,
        [signature],
        [&signature.generics],
        None,
    )));
    Ok(function)
}
