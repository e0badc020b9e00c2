//! `derive(Element)`.

use proc_macro2::TokenStream as Tokens;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Result, parse_quote};

use crate::Root;
use crate::lower::member_name;

pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    let mut input: DeriveInput = syn::parse2(input)?;
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "only a struct can derive `Element`"));
    };
    if data.fields.is_empty() {
        return Err(Error::new_spanned(&input.ident, "an element needs at least one field"));
    }
    refuse_packed(&input)?;

    let bounds = &mut input.generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: ::core::marker::Copy + 'static));
    let mut fields = Vec::new();
    for (member, field) in data.fields.members().zip(&data.fields) {
        let (name, ty) = (member_name(&member), &field.ty);
        bounds.push(syn::parse2(quote_spanned!(ty.span()=> #ty: #root::Element))?);
        fields.push(quote!(#root::__private::Field::of::<#ty>(#name, ::core::mem::offset_of!(Self, #member))));
    }

    let name = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters #root::__private::Value for #name #arguments #bounds {
            fn ty() -> #root::__private::Ty {
                #root::__private::Ty::record::<Self>(&[#(#fields),*])
            }
        }

        #[automatically_derived]
        unsafe impl #parameters #root::Element for #name #arguments #bounds {}

        #[automatically_derived]
        impl #parameters #root::__private::Spread for #name #arguments #bounds {
            type Arguments = (Self,);

            #[inline]
            fn spread(self) -> (Self,) {
                (self,)
            }
        }
    })
}

fn refuse_packed(input: &DeriveInput) -> Result<()> {
    for repr in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        if repr
            .meta
            .require_list()?
            .tokens
            .clone()
            .into_iter()
            .any(|token| token.to_string() == "packed")
        {
            return Err(Error::new_spanned(
                repr,
                "a packed struct cannot be an element: a GPU faults on unaligned fields",
            ));
        }
    }
    Ok(())
}
