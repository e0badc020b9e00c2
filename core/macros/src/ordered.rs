//! `derive(Ordered)`.

use proc_macro2::TokenStream as Tokens;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Result, parse_quote};

use crate::lower::Root;
use crate::{derived, enums};

pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    let (mut input, support) = (syn::parse2::<DeriveInput>(input)?, quote!(#root::__private));
    // Each part is its type, and what follows a value to give it.
    let (types, parts): (Vec<_>, Vec<_>) = match &input.data {
        Data::Struct(data) => data
            .fields
            .iter()
            .zip(data.fields.members())
            .map(|(it, name)| (it.ty.clone(), quote!(.#name)))
            .unzip(),
        Data::Enum(_) if derived::fields(&input.data).is_empty() => {
            let integer = enums::integer(&input)?;
            (vec![parse_quote!(#integer)], vec![quote!(as #integer)])
        }
        _ => {
            return Err(Error::new_spanned(
                &input.ident,
                "only a struct or a field-less enum can derive `Ordered`",
            ));
        }
    };
    let bounds = &mut input.generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: #root::Element + ::core::cmp::PartialOrd));
    for ty in &types {
        bounds.push(syn::parse2(quote_spanned!(ty.span()=> #ty: #support::Ordered))?);
    }
    let (name, attributes, (parameters, arguments, bounds)) =
        (&input.ident, derived::attributes(), input.generics.split_for_impl());
    Ok(quote! {
        #attributes
        impl #parameters #support::Ordered for #name #arguments #bounds {
            const SEALED: #support::Sealed = #support::Sealed;
            const __ORDER_BYTES: usize = 0 #(+ <#types as #support::Ordered>::__ORDER_BYTES)*;

            #[inline(always)]
            fn __order_bits(self) -> u128 {
                let bits = 0;
                #(let bits = #support::append_order_bits(bits, self #parts);)*
                bits
            }

            #[inline]
            fn __precedes<const NANS_LAST: bool>(self, other: Self) -> bool {
                #(
                    if #support::Ordered::__precedes::<NANS_LAST>(self #parts, other #parts) {
                        return true;
                    } else if #support::Ordered::__precedes::<NANS_LAST>(other #parts, self #parts) {
                        return false;
                    }
                )*
                false
            }
        }
    })
}
