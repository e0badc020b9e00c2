//! `#[device]`.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, quote};
use syn::{
    Attribute, Block, Error, FnArg, GenericParam, ImplItem, Item, ItemFn, ItemImpl, Pat, Result,
    ReturnType, Safety, Signature, Type, parse_quote,
};

use crate::lower::{
    Lowering, Root, TRACE_LINTS, hygienic, method_trace_name, places_name, self_name, trace_name,
    unsupported,
};

/// Keeps the item even when it cannot be traced, so that the one error stands alone.
pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    let mut item: Item = syn::parse2(input)?;
    let traces = match &mut item {
        Item::Fn(function) => {
            mark_inline(&mut function.attrs);
            companion(root, function)
        }
        Item::Impl(block) => traced_impl(root, block),
        _ => Err(Error::new_spanned(&item, "`#[device]` goes on a function or an `impl` block")),
    };
    let traces = traces.unwrap_or_else(Error::into_compile_error);
    Ok(quote!(#item #traces))
}

/// A call from another crate must inline, to be as fast as a closure.
fn mark_inline(attributes: &mut Vec<Attribute>) {
    if !attributes.iter().any(|attribute| attribute.path().is_ident("inline")) {
        attributes.push(parse_quote!(#[inline]));
    }
}

/// A type of the function's name, to hold its trace. Types and functions have separate namespaces,
/// so every path to the one, renamed or not, also reaches the other.
fn companion(root: Root, function: &ItemFn) -> Result<Tokens> {
    let (name, visibility) = (&function.sig.ident, &function.vis);
    if let Some(receiver) = function.sig.receiver() {
        return Err(Error::new_spanned(receiver, "put `#[device]` on the whole `impl` block"));
    }
    let function = Function::new(root, &function.sig, &function.block)?;
    let (builder, callee, turbofish) =
        (hygienic("builder"), hygienic("callee"), function.turbofish());
    let check = quote!(#builder.expect_callee(::core::stringify!(#name), #root::__private::Callee::of(&#name #turbofish), #callee););
    let trace = function.trace(&Ident::new("__trace", name.span()), Some(name), check)?;
    let hidden = hidden();
    Ok(quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #name {}

        impl #name {
            #hidden #visibility #trace
        }
    })
}

fn traced_impl(root: Root, block: &mut ItemImpl) -> Result<Tokens> {
    if block.trait_.is_some() {
        return unsupported(block.impl_token, "a trait's `impl`");
    }
    let mut traces = Tokens::new();
    for item in &mut block.items {
        let ImplItem::Fn(item) = item else { continue };
        mark_inline(&mut item.attrs);
        let conditions = item.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let (hidden, visibility) = (hidden(), &item.vis);
        let head = quote!(#(#conditions)* #hidden #visibility);
        let function = Function::new(root, &item.sig, &item.block)?;
        let trace = function.trace(&trace_name(&item.sig.ident), None, Tokens::new())?;
        let methods = function.method_hooks().into_iter().flatten();
        traces.extend(std::iter::once(trace).chain(methods).map(|item| quote!(#head #item)));
    }
    let (ty, (generics, _, bounds)) = (&block.self_ty, block.generics.split_for_impl());
    Ok(quote!(impl #generics #ty #bounds { #traces }))
}

fn hidden() -> Tokens {
    let lints: Tokens = TRACE_LINTS.parse().expect("it is an attribute");
    quote!(#[doc(hidden)] #lints)
}

struct Function<'a> {
    root: Root<'a>,
    signature: &'a Signature,
    body: &'a Block,
    /// With `self` among them, if it has one.
    patterns: Vec<Pat>,
    types: Vec<Tokens>,
    passing: Option<Tokens>,
    result: Tokens,
}

impl<'a> Function<'a> {
    fn new(root: Root<'a>, signature: &'a Signature, body: &'a Block) -> Result<Self> {
        if signature.asyncness.is_some() || matches!(signature.safety, Safety::Unsafe(_)) {
            return unsupported(&signature.ident, "an `async` or `unsafe` function");
        }
        let result = match &signature.output {
            ReturnType::Type(_, ty) if matches!(**ty, Type::Reference(_)) => {
                return unsupported(ty, "returning a reference");
            }
            ReturnType::Type(_, ty) => quote!(#ty),
            ReturnType::Default => quote!(()),
        };
        let mut function = Self {
            root,
            signature,
            body,
            patterns: Vec::new(),
            types: Vec::new(),
            passing: None,
            result,
        };
        for parameter in &signature.inputs {
            let (pattern, ty) = match parameter {
                FnArg::Typed(parameter) if matches!(*parameter.ty, Type::ImplTrait(_)) => {
                    return unsupported(&parameter.ty, "`impl Trait`");
                }
                FnArg::Typed(parameter) => {
                    ((*parameter.pat).clone(), parameter.ty.to_token_stream())
                }
                FnArg::Receiver(receiver) => {
                    let (ty, passing) = match &receiver.kind {
                        syn::ReceiverKind::Value => (quote!(Self), quote!(ByValue)),
                        syn::ReceiverKind::Reference(_, _, None) => (quote!(&Self), quote!(Shared)),
                        syn::ReceiverKind::Reference(..) => (quote!(&mut Self), quote!(Exclusive)),
                        _ => return unsupported(receiver, "a typed `self`"),
                    };
                    function.passing = Some(passing);
                    let (mutability, this) = (receiver.mutability, self_name());
                    (parse_quote!(#mutability #this), ty)
                }
            };
            function.patterns.push(pattern);
            function.types.push(ty);
        }
        Ok(function)
    }

    fn turbofish(&self) -> Tokens {
        let names = self.signature.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        });
        quote!(::<#(#names),*>)
    }

    /// The function `name`, which traces a call of this one from the tuple of its arguments.
    fn trace(&self, name: &Ident, own_name: Option<&Ident>, check: Tokens) -> Result<Tokens> {
        let Self { root, types, result, .. } = self;
        let [builder, callee, arguments] = ["builder", "callee", "arguments"].map(hygienic);
        let mut lowering = Lowering::new(root, own_name, self.body)?;
        let body = lowering
            .function(&self.patterns, &arguments, result, |lowering| lowering.block(self.body))?;
        if let Some(name) = lowering.captures().first() {
            let message = format!(
                "cannot find `{name}` here; a constant in device code must start with a capital"
            );
            return Err(Error::new_spanned(name, message));
        }
        let (traced, (generics, _, bounds)) =
            (&self.signature.ident, self.signature.generics.split_for_impl());
        Ok(quote! {
            fn #name #generics (
                #builder: &#root::__private::Builder,
                #callee: #root::__private::Callee,
                #arguments: #root::__private::Sym<(#(#types,)*)>,
            ) -> #root::__private::Sym<#result> #bounds {
                #check
                #builder.call(::core::stringify!(#traced), #arguments, |#arguments| #body)
            }
        })
    }

    /// The methods that a method call finds by its receiver's type.
    fn method_hooks(&self) -> Option<[Tokens; 2]> {
        let (Self { root, result, .. }, passing, types) =
            (self, self.passing.as_ref()?, &self.types[1..]);
        let (own, turbofish) = (&self.signature.ident, self.turbofish());
        let (name, trace) = (method_trace_name(own), trace_name(own));
        let (generics, _, bounds) = self.signature.generics.split_for_impl();
        let [builder, receiver, arguments] = ["builder", "receiver", "arguments"].map(hygienic);
        let (places, shadowing) =
            (places_name(&self.signature.ident), quote!(#root::__private::shadowing));
        let places = quote! {
            fn #places<__R>(&self, #receiver: #root::__private::Sym<__R>) -> #shadowing::Places<__R, #shadowing::#passing> {
                #shadowing::Places::of(#receiver)
            }
        };
        let trace = quote! {
            fn #name #generics (
                &self,
                #builder: &#root::__private::Builder,
                #receiver: #root::__private::Receiver,
                #arguments: #root::__private::Sym<(#(#types,)*)>,
            ) -> #root::__private::Sym<#result> #bounds {
                let #arguments = #builder.with_receiver(#receiver, #root::__private::Passing::#passing, #arguments);
                Self::#trace #turbofish (#builder, #root::__private::Callee::of(self), #arguments)
            }
        };
        Some([trace, places])
    }
}
