//! Enums: as elements, with or without fields, and as locals.

use proc_macro2::{Ident, TokenStream as Tokens, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Error, Result, parse_quote};

use crate::derived::{self, attributes};
use crate::lower::{Root, member_name, renamed};

/// The words inside the type's `repr` attributes.
fn representations(input: &DeriveInput) -> impl Iterator<Item = Ident> {
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let tokens = lists
        .flat_map(|attribute| attribute.meta.require_list())
        .flat_map(|list| list.tokens.clone());
    tokens.filter_map(
        |token| if let TokenTree::Ident(word) = token { Some(word.unraw()) } else { None },
    )
}

pub fn integer(input: &DeriveInput) -> Result<Ident> {
    representations(input).find(|word| word.to_string().starts_with(['u', 'i'])).ok_or_else(|| {
        let message = "an enum needs an integer `repr` to be an element, such as `#[repr(u8)]`; \
                       one that only device code's variables hold takes `#[device]` in place of this derive";
        Error::new_spanned(&input.ident, message)
    })
}

/// `__Tag`, an enum with the same discriminants and no fields, which can be cast.
fn tags(input: &DeriveInput, data: &DataEnum, integer: &Ident) -> Tokens {
    let own = |word: &Ident, _: Option<&TokenTree>| (word == "Self").then(|| input.ident.clone());
    let variants = data.variants.iter().map(|variant| {
        let (name, value) = (
            &variant.ident,
            variant.discriminant.iter().map(|(_, value)| renamed(quote!(#value), &own)),
        );
        quote!(#name #(= #value)*)
    });
    quote!(#[allow(non_camel_case_types, clippy::all, clippy::pedantic)] #[repr(#integer)] enum __Tag { #(#variants),* })
}

/// The list of `VariantOf`s.
fn variants(root: Root, data: &DataEnum) -> Tokens {
    let variants = data.variants.iter().map(|syn::Variant { ident, fields, .. }| {
        let (name, members) = (ident.unraw().to_string(), fields.members().map(|member| member_name(&member)));
        let types = fields.iter().map(|field| &field.ty);
        quote!((#name, __Tag::#ident as u128, &[#((#members, <#types as #root::__private::DeviceValue>::ty)),*]))
    });
    quote!(&[#(#variants),*])
}

/// The function `constructor` of `DeviceValue`.
pub fn constructors(root: Root, data: &DataEnum) -> Tokens {
    let tuples =
        data.variants.iter().filter(|variant| matches!(variant.fields, syn::Fields::Unnamed(_)));
    let (variants, names) =
        (tuples.clone().map(|it| &it.ident), tuples.map(|it| it.ident.unraw().to_string()));
    quote! {
        fn constructor(variant: &str) -> ::core::option::Option<::core::any::TypeId> {
            match variant {
                #(#names => ::core::option::Option::Some(#root::__private::type_of(Self::#variants)),)*
                _ => ::core::option::Option::None,
            }
        }
    }
}

fn require_zero(input: &DeriveInput, data: &DataEnum, integer: &Ident) -> Tokens {
    let (tags, variants) =
        (tags(input, data, integer), data.variants.iter().map(|variant| &variant.ident));
    quote_spanned! {input.ident.span()=>
        const _: () = {
            #tags
            ::core::assert!(#(__Tag::#variants as #integer == 0)||*, "an enum needs a variant equal to 0 to be an element");
        };
    }
}

/// The IR type, which is the discriminant's, and what lets device code cast and compare the enum.
pub fn field_less(root: Root, input: &DeriveInput, data: &DataEnum) -> Result<(Tokens, Tokens)> {
    let (name, integer, support) = (&input.ident, integer(input)?, quote!(#root::__private));
    let variants = Vec::from_iter(data.variants.iter().map(|variant| &variant.ident));
    let kinds =
        [("PartialEq", "of_equality"), ("PartialOrd", "of_order"), ("Ord", "of_total_order")];
    let comparisons = kinds.map(|(name, relation)| {
        let (name, relation) = (format_ident!("{name}"), format_ident!("{relation}"));
        let is_hidden = derived::is_hidden(root, &name);
        let items = quote! {
            #is_hidden

            fn relation(op: ::core::option::Option<#support::BinOp>) -> #support::Relation {
                let mut variants = [#((Self::#variants {}, Self::#variants {} as u128)),*];
                variants.sort_by_key(|&(_, tag)| tag as #integer);
                #support::Relation::#relation(op, &variants)
            }
        };
        derived::conditional_impl(
            input,
            quote!(#support::Compare<#support::which::#name>),
            &[quote!(Self: ::core::cmp::#name)],
            items,
        )
    });
    let has_zero = require_zero(input, data, &integer);
    let is_aligned = quote_spanned! {name.span()=>
        const _: () = ::core::assert!(::core::mem::align_of::<#name>() == ::core::mem::align_of::<#integer>(), "an over-aligned enum cannot be an element");
    };
    let more = quote!(#has_zero #is_aligned #[automatically_derived] impl #support::Castable for #name {} #(#comparisons)*);
    Ok((quote!(<#integer as #support::DeviceValue>::ty()), more))
}

/// The same for an enum with fields.
pub fn element(
    root: Root,
    input: &DeriveInput,
    data: &DataEnum,
    derives: &[String],
) -> Result<(Tokens, Tokens)> {
    let (integer, support) = (integer(input)?, quote!(#root::__private));
    let (tags, variants, is_c) = (
        tags(input, data, &integer),
        variants(root, data),
        representations(input).any(|word| word == "C"),
    );
    let ty = quote! {
        #tags
        #support::element_enum(::core::alloc::Layout::new::<Self>(), <#integer as #support::DeviceValue>::ty(), #is_c, #variants)
    };
    Ok((
        ty,
        [require_zero(input, data, &integer), derived::comparisons(root, input, derives)]
            .into_iter()
            .collect(),
    ))
}

/// `#[device]` on an enum.
pub fn local(root: Root, mut input: DeriveInput) -> Result<Tokens> {
    let (syn::Data::Enum(data), support) = (input.data.clone(), quote!(#root::__private)) else {
        unreachable!()
    };
    let derives = derived::names(&input);
    if derives.iter().any(|name| name == "Element") {
        return Ok(Tokens::new());
    }
    if let Some(condition) =
        data.variants.iter().flat_map(|it| &it.attrs).find(|it| it.path().is_ident("cfg"))
    {
        return crate::lower::unsupported(condition, "`#[cfg]` on a variant");
    }
    let has_discriminants = data.variants.iter().any(|variant| variant.discriminant.is_some());
    let integer = integer(&input)
        .unwrap_or_else(|_| format_ident!("{}", if has_discriminants { "isize" } else { "u32" }));
    for parameter in
        Vec::from_iter(input.generics.type_params().map(|parameter| parameter.ident.clone()))
    {
        input
            .generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#parameter: #support::DeviceValue));
    }
    let arms = data.variants.iter().map(|syn::Variant { ident, fields, .. }| {
        let (name, members) = (ident.unraw().to_string(), fields.members());
        let values = Vec::from_iter((0..fields.len()).map(|position| format_ident!("field_{position}")));
        let parts = quote!(::std::vec![#(#support::DeviceValue::contents(#values)),*]);
        quote!(Self::#ident { #(#members: #values),* } => #support::Contents::Variant(#name, #parts))
    });
    let (tags, variants, attributes) =
        (tags(&input, &data, &integer), variants(root, &data), attributes());
    let constructors = constructors(root, &data);
    let (comparisons, default) =
        (derived::comparisons(root, &input, &derives), derived::default(root, &input, &derives));
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        #attributes
        unsafe impl #parameters #support::DeviceValue for #name #arguments #bounds {
            type Peeled = Self;
            type Itself = Self;

            fn ty() -> #support::Ty {
                #tags
                #support::local_enum(<#integer as #support::DeviceValue>::ty(), #variants)
            }

            fn contents(&self) -> #support::Contents {
                match self { #(#arms,)* }
            }

            #constructors
        }

        // Only the host would run it. The compiler's error names this trait.
        #[allow(drop_bounds, dead_code)]
        const _: () = {
            trait DeviceCodeHasNoDrop {}
            impl<T: ::core::ops::Drop> DeviceCodeHasNoDrop for T {}
            impl #parameters DeviceCodeHasNoDrop for #name #arguments #bounds {}
        };

        #comparisons
        #default
    })
}
