//! `#[device]`.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Error, FnArg, ItemFn, Result, ReturnType, Safety};

use crate::Root;
use crate::lower::{Lowering, TRACE_LINTS, hygienic, unsupported};

/// Keeps the function, and adds a type of the same name to hold its trace. Types and functions
/// have separate namespaces, so every path to the one, renamed or not, also reaches the other.
pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    let function: ItemFn = syn::parse2(input)?;
    let companion = companion(root, &function).unwrap_or_else(Error::into_compile_error);
    let has_inline = function.attrs.iter().any(|attribute| attribute.path().is_ident("inline"));
    let inline = (!has_inline).then(|| quote!(#[inline]));
    Ok(quote!(#inline #function #companion))
}

fn companion(root: Root, function: &ItemFn) -> Result<Tokens> {
    let signature = &function.sig;
    if signature.asyncness.is_some() || matches!(signature.safety, Safety::Unsafe(_)) {
        return unsupported(&signature.ident, "an `async` or `unsafe` function");
    }
    let (mut patterns, mut types) = (Vec::new(), Vec::new());
    for parameter in &signature.inputs {
        let FnArg::Typed(parameter) = parameter else {
            return unsupported(parameter, "a `self` parameter");
        };
        patterns.push(&*parameter.pat);
        types.push(&parameter.ty);
    }
    let result = match &signature.output {
        ReturnType::Type(_, ty) => quote!(#ty),
        ReturnType::Default => quote!(()),
    };

    let (builder, arguments) = (hygienic("builder"), hygienic("arguments"));
    let mut lowering = Lowering::new(root);
    let body = lowering
        .function(&patterns, &arguments, &result, |lowering| lowering.block(&function.block))?;
    if let Some(name) = lowering.captures().first() {
        return Err(Error::new_spanned(
            name,
            format!(
                "cannot find `{name}` here; a constant in device code must start with a capital"
            ),
        ));
    }

    let (name, visibility) = (&signature.ident, &function.vis);
    let (generics, _, bounds) = signature.generics.split_for_impl();
    let lints: Tokens = TRACE_LINTS.parse()?;
    Ok(quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}

        impl #name {
            #[doc(hidden)]
            #lints
            #visibility fn __trace #generics (
                #builder: &#root::__private::Builder,
                #arguments: #root::__private::Sym<(#(#types,)*)>,
            ) -> #root::__private::Sym<#result> #bounds {
                #builder.call(::core::stringify!(#name), #arguments, |#arguments| #body)
            }
        }
    })
}
