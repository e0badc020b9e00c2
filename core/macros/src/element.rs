//! `derive(Element)`.

use proc_macro2::TokenStream as Tokens;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataStruct, DeriveInput, Error, Result, parse_quote};

use crate::lower::{Root, member_name};
use crate::{derived, enums};

pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    let mut input: DeriveInput = syn::parse2(input)?;
    let types =
        Vec::from_iter(derived::fields(&input.data).into_iter().map(|field| field.ty.clone()));
    let bounds = &mut input.generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: ::core::marker::Copy + 'static));
    for ty in &types {
        bounds.push(syn::parse2(quote_spanned!(ty.span()=> #ty: #root::Element))?);
    }
    let (names, support) = (derived::names(&input), quote!(#root::__private));
    let (ty, more) = match &input.data {
        Data::Struct(data) => {
            (record(root, &input, data)?, derived::comparisons(root, &input, &names))
        }
        Data::Enum(data) if types.is_empty() => enums::field_less(root, &input, data)?,
        Data::Enum(data) => enums::element(root, &input, data, &names)?,
        Data::Union(data) => {
            return Err(Error::new_spanned(data.union_token, "a union cannot be an element"));
        }
    };
    let (name, attributes, default) =
        (&input.ident, derived::attributes(), derived::default(root, &input, &names));
    let constructors = match &input.data {
        Data::Enum(data) if !types.is_empty() => Some(enums::constructors(root, data)),
        _ => None,
    };
    let has_variants = constructors.is_some();
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #attributes
        unsafe impl #parameters #support::DeviceValue for #name #arguments #bounds {
            type Peeled = Self;
            type Itself = Self;
            const HOLDS_VARIANTS: bool = #has_variants #(| <#types as #support::DeviceValue>::HOLDS_VARIANTS)*;

            fn ty() -> #support::Ty {
                #ty
            }

            #constructors
        }

        #attributes
        unsafe impl #parameters #root::Element for #name #arguments #bounds {}

        #attributes
        impl #parameters #support::Spread for #name #arguments #bounds {
            type Arguments = (Self,);

            #[inline]
            fn spread(self) -> (Self,) {
                (self,)
            }
        }

        #more
        #default
    })
}

/// A struct's IR type.
fn record(root: Root, input: &DeriveInput, data: &DataStruct) -> Result<Tokens> {
    if data.fields.is_empty() {
        return Err(Error::new_spanned(&input.ident, "an element needs at least one field"));
    }
    let fields = data.fields.members().zip(&data.fields).map(|(member, field)| {
        let (name, ty) = (member_name(&member), &field.ty);
        // A GPU faults on an unaligned field, and the compiler lends only fields that are aligned.
        let aligned = quote_spanned!(ty.span()=> let _ = |packed: &Self| { let _field = &packed.#member; };);
        quote!({ #aligned (#name, ::core::mem::offset_of!(Self, #member), <#ty as #root::__private::DeviceValue>::ty) })
    });
    Ok(quote!(#root::__private::record::<Self>(&[#(#fields),*])))
}
