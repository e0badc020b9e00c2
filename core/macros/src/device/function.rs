//! The items that trace one device function.

use proc_macro2::{Group, Ident, TokenStream as Tokens, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, Block, Error, FnArg, GenericParam, Generics, Pat, ReceiverKind, Result, ReturnType,
    Safety, Signature, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::bounds::{is_function_bound, names_a_closure};
use super::{Context, hidden};
use crate::lower::{
    Lowering, Parameter, hygienic, method_trace_name, self_name, trace_name, unsupported,
};

pub struct Function<'a> {
    context: Context<'a>,
    signature: &'a Signature,
    /// A trait's may have none.
    body: Option<&'a Block>,
    /// With a name for each `impl Trait`.
    generics: Generics,
    /// With `self` among them, if it has one.
    parameters: Vec<Parameter>,
    types: Vec<Type>,
    pub result: Tokens,
}

impl<'a> Function<'a> {
    pub fn new(
        context: Context<'a>,
        signature: &'a Signature,
        body: Option<&'a Block>,
    ) -> Result<Self> {
        if signature.asyncness.is_some() || matches!(signature.safety, Safety::Unsafe(_)) {
            return unsupported(&signature.ident, "an `async` or `unsafe` function");
        }
        let result = match &signature.output {
            ReturnType::Type(_, ty) if matches!(**ty, Type::ImplTrait(_)) => {
                return unsupported(ty, "returning `impl Trait`");
            }
            ReturnType::Type(_, ty) => quote!(#ty),
            ReturnType::Default => quote!(()),
        };
        let (mut generics, mut parameters, mut types) =
            (signature.generics.clone(), Vec::new(), Vec::new());
        for parameter in &signature.inputs {
            let (pattern, mut ty): (Pat, Type) = match parameter {
                FnArg::Typed(parameter) => ((*parameter.pat).clone(), (*parameter.ty).clone()),
                FnArg::Receiver(receiver) => {
                    let ty = match &receiver.kind {
                        ReceiverKind::Value => parse_quote!(Self),
                        ReceiverKind::Reference(_, lifetime, mutability) => {
                            parse_quote!(&#lifetime #mutability Self)
                        }
                        ReceiverKind::Typed(_, ty) if context.is_twin => (**ty).clone(),
                        _ => return unsupported(receiver, "a typed `self`"),
                    };
                    let (mutability, this) = (receiver.mutability, self_name());
                    (parse_quote!(#mutability #this), ty)
                }
            };
            let target = if let Type::Reference(reference) = &mut ty {
                &mut *reference.elem
            } else {
                &mut ty
            };
            if let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = unparenthesised(target) {
                let is_closure = bounds.iter().any(
                    |it| matches!(it, TypeParamBound::Trait(it) if is_function_bound(&it.path)),
                );
                let (name, root) = (format_ident!("__Impl{}", types.len()), context.root);
                let owned = (!is_closure).then(|| quote!(#root::__private::Owned +));
                generics.params.push(parse_quote!(#name: #owned #bounds));
                *target = parse_quote!(#name);
            }
            parameters.push(Parameter { pattern, is_closure: names_a_closure(target, &generics) });
            types.push(ty);
        }
        Ok(Self { context, signature, body, generics, parameters, types, result })
    }

    /// Gives the traces bounds that the host's copy does not have.
    pub fn require(&mut self, bounds: impl IntoIterator<Item = WherePredicate>) {
        self.generics.make_where_clause().predicates.extend(bounds);
    }

    /// The attributes of its trace. That is inline so that its crate makes no code for it unless it is used.
    pub fn attributes(&self, beside: &[Attribute]) -> Tokens {
        let (hidden, inline) = (hidden(beside), self.body.map(|_| quote!(#[inline])));
        quote!(#hidden #inline)
    }

    /// The function `name`, which traces a call of this one from the tuple of its arguments. It refuses
    /// a call that does not reach the function that all of `paths` must name.
    pub fn trace(
        &self,
        name: &Ident,
        own_name: Option<&Ident>,
        paths: &[Tokens],
    ) -> Result<Tokens> {
        let (root, types, traced) = (self.context.root, &self.types, &self.signature.ident);
        let [builder, callee, arguments, real] =
            ["builder", "callee", "arguments", "real"].map(hygienic);
        let (mut generics, result) =
            (self.generics.clone(), with_named_lifetimes(self.result.clone()));
        if result.to_string() != self.result.to_string() {
            generics.params.insert(0, parse_quote!('__result));
        }
        let (parameters, _, bounds) = generics.split_for_impl();
        let head = quote! {
            fn #name #parameters (
                #builder: &#root::__private::Builder,
                #callee: #root::__private::Callee,
                #arguments: #root::__private::Sym<(#(#types,)*)>,
            ) -> #root::__private::Sym<#result> #bounds
        };
        if self.body.is_none() {
            return Ok(quote!(#head;));
        }
        let check = paths.split_first().map(|(path, others)| {
            let (turbofish, positions) = (turbofish(&self.signature.generics), (0..types.len()).map(syn::Index::from));
            quote! {
                let #real = #path #turbofish;
                #(#root::__private::shadowing::same_function(&#real, &#others #turbofish);)*
                // A turbofish has no place for an `impl Trait`, so this call gives those their types.
                if false { loop {} #real(#(#arguments.value().#positions),*); }
                #builder.expect_callee(::core::stringify!(#traced), #root::__private::Callee::of(&#real), #callee);
            }
        });
        let call = self.call(own_name)?;
        Ok(quote!(#head { #check #call.retype() }))
    }

    /// A closure that traces a call from its operands, as core's `Trace` is.
    pub fn trace_of_operands(&self, finish: impl FnOnce(Tokens) -> Tokens) -> Result<Tokens> {
        let ([builder, arguments], types) = (["builder", "arguments"].map(hygienic), &self.types);
        let result = finish(self.call(None)?);
        Ok(quote!(|#builder, #arguments, _| {
            let #arguments = #builder.operands::<(#(#types,)*)>(#arguments);
            #result
        }))
    }

    /// The method that a method call finds by its receiver's type. `is_marked` says that it has the mark of `hiding`.
    pub fn hook(&self, is_marked: bool) -> Option<Tokens> {
        let (Self { context: Context { root, .. }, result, .. }, own) =
            (self, &self.signature.ident);
        let (receiver, types) = self.signature.receiver().and(self.types.split_first())?;
        let passing = match receiver {
            Type::Reference(syn::TypeReference { mutability, elem, .. }) => {
                let is_slice = matches!(**elem, Type::Slice(_));
                if mutability.is_some() {
                    quote!(Exclusive<#is_slice>)
                } else {
                    quote!(Shared<#is_slice>)
                }
            }
            _ => quote!(ByValue),
        };
        let (name, trace, turbofish) =
            (method_trace_name(own), trace_name(own), turbofish(&self.generics));
        let (support, (generics, _, bounds)) =
            (quote!(#root::__private), self.generics.split_for_impl());
        let is_standard = self.context.is_twin && (own == "cmp" || own == "partial_cmp");
        let owner = match (is_marked, is_standard) {
            (true, _) => quote!(UsersTrait),
            (_, true) => quote!(Standard),
            _ => quote!(Known),
        };
        Some(quote! {
            fn #name #generics (&self)
                -> #support::Hook<#support::shadowing::#passing, (#(#types,)*), #result, impl #support::Tracer, #support::shadowing::owner::#owner> #bounds
            {
                #support::Hook::of(|builder, arguments| {
                    Self::#trace #turbofish (builder, #support::Callee::PROVED, arguments.retype()).erase()
                })
            }
        })
    }

    /// An expression that traces a call, given `builder` and `arguments`.
    fn call(&self, own_name: Option<&Ident>) -> Result<Tokens> {
        let (Context { root, is_twin, omits_bodies }, body) =
            (self.context, self.body.expect("only a body is traced"));
        if omits_bodies {
            return Ok(quote!(#root::__private::Sym::<()>::UNKNOWN));
        }
        let [builder, arguments] = ["builder", "arguments"].map(hygienic);
        let mut lowering = Lowering::new(root, own_name, body)?;
        let traced = lowering.function(&self.parameters, &arguments, &self.result, |lowering| {
            lowering.block(body)
        })?;
        if let Some(capture) = lowering.captures().first() {
            let message = format!(
                "cannot find `{}` here; a constant in device code must start with a capital",
                capture.variable
            );
            return Err(Error::new_spanned(&capture.variable, message));
        }
        let types = self.parameters.iter().zip(&self.types).map(|(parameter, ty)| match parameter
            .is_closure
        {
            true => quote!(usize),
            false => quote!(#ty),
        });
        let (name, preamble) = (&self.signature.ident, lowering.preamble());
        let is_inlined = is_twin || self.parameters.iter().any(|parameter| parameter.is_closure);
        Ok(quote! {
            #builder.call(
                ::core::stringify!(#name),
                &[#(<#types as #root::__private::DeviceValue>::ty),*],
                #is_inlined,
                #arguments,
                |#arguments| { #preamble #traced },
            )
        })
    }
}

fn unparenthesised(ty: &Type) -> Type {
    match ty {
        Type::Paren(syn::TypeParen { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => {
            unparenthesised(elem)
        }
        _ => ty.clone(),
    }
}

fn turbofish(generics: &Generics) -> Tokens {
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    });
    quote!(::<#(#names),*>)
}

/// A trace has other parameters than its function, so Rust's rules for a lifetime that is left out would not hold.
fn with_named_lifetimes(ty: Tokens) -> Tokens {
    let is = |token: Option<&TokenTree>, mark| matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == mark);
    let tokens = Vec::from_iter(ty);
    let name = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), with_named_lifetimes(group.stream())).into_token_stream()
        }
        TokenTree::Ident(word) if word == "_" && is(tokens.get(at.wrapping_sub(1)), '\'') => {
            quote!(__result)
        }
        _ if is(Some(token), '&') && !is(tokens.get(at + 1), '\'') => quote!(&'__result),
        _ => quote!(#token),
    };
    tokens.iter().enumerate().map(name).collect()
}
