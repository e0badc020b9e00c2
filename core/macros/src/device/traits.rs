//! A user's own traits. Each function gains its trace as a hidden one of the same trait, so the compiler finds the two alike.

use std::hash::{DefaultHasher, Hash, Hasher};

use impel_ir::Method;
use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    ImplItem, ItemImpl, ItemTrait, PathArguments, Result, Signature, TraitItem, Type, Visibility,
    WherePredicate, parse_quote,
};

use super::function::Function;
use super::{Context, bounds, hidden, mark_inline, standard};
use crate::lower::{PRIMITIVES, trace_name};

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
        let path = (!context.is_twin).then(|| quote!(<Self as #name #arguments>::#ident));
        let trace = traced.trace(&trace_name(ident), None, path)?;
        traces.extend(
            [trace]
                .into_iter()
                .chain(traced.hook())
                .map(|item| TraitItem::Verbatim(quote!(#hidden #item))),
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
    let marker = marker();
    item.items.extend(traces.into_iter().chain([TraitItem::Verbatim(quote!(#marker;))]));
    Ok(hiding_check(context, item, &Vec::from_iter(functions.iter().map(|function| &function.sig))))
}

pub fn implement(context: Context, block: &mut ItemImpl) -> Result<Tokens> {
    let functions = block
        .items
        .iter()
        .filter_map(|item| if let ImplItem::Fn(it) = item { Some(it.clone()) } else { None });
    let (functions, mut path) =
        (Vec::from_iter(functions), block.trait_.clone().expect("it is a trait's").0);
    let mut traces = Vec::new();
    for function in &functions {
        let (ident, hidden) = (&function.sig.ident, hidden(&function.attrs));
        let real = Some(quote!(<Self as #path>::#ident));
        let trace = traced(context, &function.sig, Some(&function.block), Vec::new())?.trace(
            &trace_name(ident),
            None,
            real,
        )?;
        traces.push(ImplItem::Verbatim(quote!(#hidden #trace)));
    }

    // A trace may not ask more than the trait's does, so the `impl` must.
    let own = &*block.self_ty;
    let implied =
        bounds::implied(context, functions.iter().map(|it| &it.sig), [&block.generics], Some(own));
    let is = |name: &str| own.to_token_stream().to_string() == name;
    let (whole_path, marker) = (path.clone(), marker());
    path.segments.last_mut().expect("a path has a segment").arguments = PathArguments::None;
    let is_number = PRIMITIVES.iter().any(|name| is(name) && !name.ends_with("f16"));
    let is_blanket = block.generics.type_params().any(|parameter| is(&parameter.ident.to_string()));
    let beside = block
        .generics
        .params
        .is_empty()
        .then(|| quote!(const _: () = { #path! { one #own, #is_number } };));
    let within = (beside.is_none() && !is_blanket).then(|| quote!(#path! { generic #whole_path }));
    traces.push(ImplItem::Verbatim(quote!(#marker { #within })));
    block.items.extend(traces);
    block.generics.make_where_clause().predicates.extend(implied);
    Ok(quote!(#beside))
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

/// A macro of the trait's name, for each `impl` to call. It refuses a type with a method of its own that the host
/// would call in place of the trait's, unless device code has that one too.
///
/// With no trait in scope, a path finds a type's own function or else the one of `Absent`, which alone has a size.
/// Only a fresh module has none in scope, and a generic type cannot be named there.
fn hiding_check(context: Context, item: &ItemTrait, signatures: &[&Signature]) -> Tokens {
    let methods = signatures.iter().filter(|signature| signature.receiver().is_some());
    let names = Vec::from_iter(methods.clone().map(|method| &method.ident));
    let traces = Vec::from_iter(names.iter().map(|name| trace_name(name)));
    let is_built_in = names.iter().map(|name| Method::named(&name.unraw().to_string()).is_some());
    let messages = names.iter().map(|name| {
        format!("this type's own `{name}` hides the trait's; put `#[device]` on its `impl` block, or rename one of them")
    });
    let is_plain = |it: &&&Signature| {
        it.generics.params.is_empty() && !it.inputs.to_token_stream().to_string().contains("impl ")
    };
    let plain = methods.filter(is_plain).map(|method| &method.ident);

    let (mut hasher, Context { root, .. }, ItemTrait { vis, ident, .. }) =
        (DefaultHasher::new(), context, item);
    (
        ident.span().unwrap().file(),
        ident.span().unwrap().line(),
        item.to_token_stream().to_string(),
    )
        .hash(&mut hasher);
    let unique = format_ident!("__impel_{}_{:x}", ident.unraw(), hasher.finish());
    let (export, hidden) =
        (matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export])), hidden(&[]));
    quote! {
        #hidden #export
        macro_rules! #unique {
            (generic $trait:path) => { #(#root::__private::shadowing::same_function(&Self::#plain, &<Self as $trait>::#plain);)* };
            (one $own:ty, $is_number:literal) => {
                #[no_implicit_prelude]
                #hidden
                mod __fresh {
                    pub(super) struct Key;
                    pub(super) trait Names { type Own; }
                    type Own = <Key as Names>::Own;
                    trait Absent { #(const #names: u8 = 0; const #traces: u8 = 0;)* }
                    impl<T> Absent for T {}
                    #(const _: () = ::core::assert!(
                        $is_number && #is_built_in || ::core::mem::size_of_val(&Own::#names) > 0 || ::core::mem::size_of_val(&Own::#traces) == 0,
                        #messages,
                    );)*
                }
                impl __fresh::Names for __fresh::Key { type Own = $own; }
            };
        }
        #hidden #vis use #unique as #ident;
    }
}
