//! Gives device code the standard traits that a type derives.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Path, Token, Type};

use crate::lower::{Root, last_name};

fn names_in(list: Tokens) -> Vec<String> {
    let paths = Punctuated::<Path, Token![,]>::parse_terminated.parse2(list).unwrap_or_default();
    let is_standard = |path: &&Path| {
        path.segments.len() == 1 || ["std", "core"].iter().any(|it| path.segments[0].ident == it)
    };
    paths.iter().filter(is_standard).map(|path| last_name(path).to_string()).collect()
}

/// The derives of the macro's own list, and of those just above the macro. The compiler shows it neither,
/// so they are read from the source file. What is missed here is a compile error where it is used.
fn names_in_source() -> Option<Vec<String>> {
    let at = proc_macro::Span::call_site();
    let source = std::fs::read_to_string(at.local_file()?).ok()?;
    let lines = Vec::from_iter(source.lines().take(at.line()));
    let (own_line, above) = lines.split_last()?;
    let before = above
        .iter()
        .flat_map(|line| line.chars().chain(['\n']))
        .chain(own_line.chars().take(at.column() - 1));
    let mut before = &*String::from_iter(before);
    let from_here = source
        .lines()
        .skip(at.line() - 1)
        .flat_map(|line| line.chars().chain(['\n']))
        .skip(at.column() - 1);
    let mut names = Vec::new();
    if let Some((head, list)) =
        before.rsplit_once("#[derive(").filter(|(_, list)| !list.contains(')'))
    {
        names = names_in(
            String::from_iter(list.chars().chain(from_here.take_while(|&it| it != ')')))
                .parse()
                .ok()?,
        );
        before = head;
    }
    let lines = before.lines().rev().map(str::trim);
    for line in
        lines.take_while(|line| line.is_empty() || line.starts_with("//") || is_one_attribute(line))
    {
        let list = line.strip_prefix("#[derive(").and_then(|rest| rest.strip_suffix(")]"));
        names.extend(list.and_then(|list| list.parse().ok()).map(names_in).unwrap_or_default());
    }
    Some(names)
}

fn is_one_attribute(line: &str) -> bool {
    line.starts_with("#[") && line.find(']') == Some(line.len() - 1)
}

/// What the type derives, by name.
pub fn names(input: &DeriveInput) -> Vec<String> {
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let below = lists
        .flat_map(|list| list.meta.require_list())
        .flat_map(|list| names_in(list.tokens.clone()));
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
        let relation = quote! {
            fn relation(_: ::core::option::Option<#support::BinOp>) -> #support::Relation {
                #support::Relation::of_parts([#(<#types as #compare>::relation(::core::option::Option::None)),*])
            }
        };
        conditional_impl(
            input,
            compare.clone(),
            &Vec::from_iter(types.iter().map(|ty| quote!(#ty: #compare))),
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
