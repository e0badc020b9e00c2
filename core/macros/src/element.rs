//! `derive(Element)`.

use proc_macro2::{TokenStream as Tokens, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DataStruct, DeriveInput, Error, Result, parse_quote};

use crate::lower::{Root, member_name};

pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    let mut input: DeriveInput = syn::parse2(input)?;
    let (ty, more) = match input.data.clone() {
        Data::Struct(data) => (record(root, &mut input, &data)?, Tokens::new()),
        Data::Enum(data) => enumeration(root, &input, &data)?,
        Data::Union(data) => {
            return Err(Error::new_spanned(data.union_token, "a union cannot be an element"));
        }
    };
    // Two fields of one type repeat a bound, which clippy would blame on the user.
    let attributes = quote!(#[automatically_derived] #[allow(clippy::type_repetition_in_bounds, clippy::trait_duplication_in_bounds, clippy::multiple_bound_locations)]);
    let name = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #attributes
        unsafe impl #parameters #root::__private::DeviceValue for #name #arguments #bounds {
            type Peeled = Self;

            fn ty() -> #root::__private::Ty {
                #ty
            }
        }

        #attributes
        unsafe impl #parameters #root::Element for #name #arguments #bounds {}

        #attributes
        impl #parameters #root::__private::Spread for #name #arguments #bounds {
            type Arguments = (Self,);

            #[inline]
            fn spread(self) -> (Self,) {
                (self,)
            }
        }

        #more
    })
}

/// A struct's IR type. It adds the bounds that make its fields elements.
fn record(root: Root, input: &mut DeriveInput, data: &DataStruct) -> Result<Tokens> {
    if data.fields.is_empty() {
        return Err(Error::new_spanned(&input.ident, "an element needs at least one field"));
    }
    let bounds = &mut input.generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: ::core::marker::Copy + 'static));
    let mut fields = Vec::new();
    for (member, field) in data.fields.members().zip(&data.fields) {
        let (name, ty) = (member_name(&member), &field.ty);
        bounds.push(syn::parse2(quote_spanned!(ty.span()=> #ty: #root::Element))?);
        // A GPU faults on an unaligned field, and the compiler lends only fields that are aligned.
        let aligned =
            quote_spanned!(ty.span()=> let _ = |packed: &Self| { let _field = &packed.#member; };);
        fields.push(quote!({ #aligned (#name, ::core::mem::offset_of!(Self, #member), <#ty as #root::__private::DeviceValue>::ty) }));
    }
    Ok(quote!(#root::__private::record::<Self>(&[#(#fields),*])))
}

/// An enum's IR type, which is its discriminant's, and what lets device code cast and compare it.
fn enumeration(root: Root, input: &DeriveInput, data: &DataEnum) -> Result<(Tokens, Tokens)> {
    if let Some(variant) =
        data.variants.iter().find(|variant| !matches!(variant.fields, syn::Fields::Unit))
    {
        return Err(Error::new_spanned(
            variant,
            "an enum with fields cannot be an element; use a struct with a field-less enum as its tag",
        ));
    }
    let name = &input.ident;
    let integer = representations(input)
        .find(|word| word.to_string().trim_start_matches("r#").starts_with(['u', 'i']))
        .ok_or_else(|| {
            Error::new_spanned(
                name,
                "an enum needs an integer `repr` to be an element, such as `#[repr(u8)]`",
            )
        })?;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let checks = quote_spanned! {name.span()=>
        const _: () = {
            ::core::assert!(#(#name::#variants as #integer == 0)||*, "an enum needs a variant equal to 0 to be an element");
            ::core::assert!(::core::mem::align_of::<#name>() == ::core::mem::align_of::<#integer>(), "an over-aligned enum cannot be an element");
        };
    };
    let more = quote! {
        #checks

        #[automatically_derived]
        impl #root::__private::Castable for #name {}

        #[automatically_derived]
        impl #root::__private::Comparable for #name {
            const VARIANTS: &[Self] = &[#(Self::#variants),*];
        }
    };
    Ok((quote!(<#integer as #root::__private::DeviceValue>::ty()), more))
}

/// The words inside the type's `repr` attributes.
fn representations(input: &DeriveInput) -> impl Iterator<Item = TokenTree> + use<> {
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    Vec::from_iter(
        lists
            .flat_map(|attribute| attribute.meta.require_list())
            .flat_map(|list| list.tokens.clone()),
    )
    .into_iter()
}
