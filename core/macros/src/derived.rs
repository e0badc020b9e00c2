//! Gives device code the standard traits that a type derives.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Type};

use crate::lower::Root;

/// The names in a `derive(..)` that may be the standard library's.
fn names_in(attribute: &str) -> Vec<String> {
    let words = String::from_iter(attribute.split_whitespace());
    let list =
        words.strip_prefix("derive(").and_then(|rest| rest.strip_suffix(')')).unwrap_or_default();
    let is_standard = |path: &&str| {
        !path.contains(':')
            || ["std::", "core::"].iter().any(|it| path.trim_start_matches(':').starts_with(it))
    };
    list.split(',')
        .filter(is_standard)
        .filter_map(|path| path.rsplit(':').next())
        .map(Into::into)
        .collect()
}

/// The derives of the macro's own attribute, and of those just above it. The compiler shows it neither, so they are
/// read from the source file. What is missed here is a compile error where it is used.
fn names_in_source() -> Option<Vec<String>> {
    let at = proc_macro::Span::call_site();
    let source = std::fs::read_to_string(at.local_file()?).ok()?;
    let lines =
        Vec::from_iter(source.lines().map(|line| line.split("//").next().unwrap_or_default()));
    let (above, rest) = lines.split_at_checked(at.line() - 1)?;
    let (above, rest) = (above.join("\n") + "\n", rest.join("\n"));
    let own = above.len() + rest.char_indices().nth(at.column() - 1)?.0;
    let text = above + &rest;
    let (mut before, mut names) = (&text[..=own + text[own..].find(']')?], Vec::new());
    while let Some((head, attribute)) =
        before.trim_end().strip_suffix(']').and_then(|it| it.rsplit_once("#["))
        && !attribute.contains(']')
    {
        names.extend(names_in(attribute));
        before = head;
    }
    Some(names)
}

/// What the type derives, by name.
pub fn names(input: &DeriveInput) -> Vec<String> {
    let below = input
        .attrs
        .iter()
        .flat_map(|attribute| names_in(&attribute.meta.to_token_stream().to_string()));
    below.chain(names_in_source().unwrap_or_default()).collect()
}

pub fn fields(data: &Data) -> Vec<&syn::Field> {
    match data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    }
}

/// For a derived `impl`. Two fields of one type repeat a bound, which clippy would blame on the user.
pub fn attributes() -> Tokens {
    quote! {
        #[automatically_derived]
        #[allow(unused_lifetimes, clippy::type_repetition_in_bounds, clippy::trait_duplication_in_bounds, clippy::multiple_bound_locations)]
    }
}

/// An implementation that holds only where `bounds` do. One under `for<..>` may be false with no error.
pub fn conditional_impl(
    input: &DeriveInput,
    name: Tokens,
    bounds: &[Tokens],
    items: Tokens,
) -> Tokens {
    let (ty, (parameters, arguments, own)) = (&input.ident, input.generics.split_for_impl());
    let own = own.into_iter().flat_map(|own| &own.predicates);
    let lints = attributes();
    quote!(#lints impl #parameters #name for #ty #arguments where #(#own,)* #(for<'__any> #bounds,)* { #items })
}

/// The function `is_hidden` of `Compare`, for a trait that has a method.
pub fn is_hidden(root: Root, name: &Ident) -> Option<Tokens> {
    let method = [("PartialOrd", quote!(partial_cmp)), ("Ord", quote!(cmp))]
        .into_iter()
        .find(|(it, _)| name == it)?
        .1;
    let type_of = quote!(#root::__private::type_of);
    Some(
        quote!(fn is_hidden() -> bool { #type_of(Self::#method) != #type_of(<Self as ::core::cmp::#name>::#method) }),
    )
}

/// The derived `PartialEq`, `PartialOrd` and `Ord`, as far as device code has them for each field.
pub fn comparisons(root: Root, input: &DeriveInput, names: &[String]) -> Tokens {
    // Other crates have derives of these names, which take such options.
    let is_option = |it: &Attribute| {
        ["partial_eq", "eq", "partial_ord", "ord"].iter().any(|name| it.path().is_ident(name))
    };
    let fields = fields(&input.data);
    if fields.iter().flat_map(|field| &field.attrs).chain(&input.attrs).any(is_option) {
        return Tokens::new();
    }
    let (support, types) =
        (quote!(#root::__private), Vec::<&Type>::from_iter(fields.iter().map(|field| &field.ty)));
    let derived = ["PartialEq", "PartialOrd", "Ord"]
        .into_iter()
        .filter(|name| names.iter().any(|it| it == name));
    let implement = |name| {
        let name = format_ident!("{name}");
        let compare = quote!(#support::Compare<#support::which::#name>);
        let is_hidden = is_hidden(root, &name);
        let relation = quote! {
            #is_hidden

            fn relation(_: ::core::option::Option<#support::BinOp>) -> #support::Relation {
                #support::Relation::of_parts([#(<#types as #compare>::relation(::core::option::Option::None)),*])
            }
        };
        conditional_impl(
            input,
            compare.clone(),
            &Vec::from_iter(
                types
                    .iter()
                    .map(|ty| quote!(#ty: #compare))
                    .chain([quote!(Self: ::core::cmp::#name)]),
            ),
            relation,
        )
    };
    derived.map(implement).collect()
}

/// The derived `Default`, which is a constant if that of each field of a struct is device code.
pub fn default(root: Root, input: &DeriveInput, names: &[String]) -> Option<Tokens> {
    let support = quote!(#root::__private);
    let overload = quote!(#support::Overload<#support::which::Default>);
    let fields = fields(&input.data).into_iter().filter(|_| matches!(input.data, Data::Struct(_)));
    let bounds = fields
        .map(|syn::Field { ty, .. }| quote!(#ty: #overload))
        .chain([quote!(Self: ::core::default::Default)]);
    let items = quote! {
        type Output = ();
        const TRACE: #support::overload::Trace = #support::overload::default::<Self>;
    };
    names
        .iter()
        .any(|name| name == "Default")
        .then(|| conditional_impl(input, overload.clone(), &Vec::from_iter(bounds), items))
}
