//! Calls. The compiler finds each callee's trace: by its path, or by the type that it belongs to.

use proc_macro2::{Ident, TokenStream as Tokens, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Result};

use super::{
    Lowering, builtin, last_name, names_a_constant, names_variant, require_variant, result_variant,
    ungroup, unsupported,
};

const PRIMITIVES: [&str; 17] = [
    "bool", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
    "f16", "bf16", "f32", "f64",
];

/// The associated function that traces `name`.
pub fn trace_name(name: &Ident) -> Ident {
    format_ident!("__trace_{}", name.unraw(), span = name.span())
}

/// The method that traces a call of the method `name`.
pub fn method_trace_name(name: &Ident) -> Ident {
    format_ident!("__method_{}", name.unraw(), span = name.span())
}

/// The method that gives the places in which a trait's method could come before `name`.
pub fn places_name(name: &Ident) -> Ident {
    format_ident!("__places_{}", name.unraw(), span = name.span())
}

/// Errs on the side of yes, which costs only a copy of the receiver.
fn may_assign(tokens: Tokens) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(_) => true,
        TokenTree::Punct(punct) => punct.as_char() == '=',
        _ => false,
    })
}

impl Lowering {
    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Tokens> {
        let Expr::Path(path) = ungroup(&call.func) else {
            return unsupported(&call.func, "calling anything but a named function");
        };
        let (builder, support, name) =
            (self.builder.clone(), self.support.clone(), last_name(&path.path));
        if names_variant(&path.path, "Some") && call.args.len() == 1 {
            let (statements, values) = self.evaluate(&call.args)?;
            let traced = self.typed_as(
                constructed(path, &[quote!(#(#values.value())*)]),
                quote!(#builder.option(::core::option::Option::Some(#(#values.erase())*))),
            );
            return Ok(quote!({ #statements #traced }));
        }
        if let Some(is_ok) = result_variant(&path.path)
            && call.args.len() == 1
        {
            let ((statements, values), made) = (self.evaluate(&call.args)?, self.temporary());
            let real = constructed(path, &[quote!(#(#values.value())*)]);
            let check = require_variant(path, is_ok, quote!(&#made));
            let traced = self.typed_as(
                quote!({ let #made = #real; #check #made }),
                quote!(#builder.result(#is_ok, #(#values.erase())*)),
            );
            return Ok(quote!({ #statements #traced }));
        }
        if names_a_constant(name) {
            return self.positional(&call.args, |values| constructed(path, values));
        }
        match path.path.get_ident() {
            Some(name) if self.locals.contains(name) => {
                return unsupported(path, "calling a local variable");
            }
            Some(name) if self.function_name.as_ref() == Some(name) => {
                return unsupported(path, "recursion");
            }
            _ => {}
        }

        let (statements, values) = self.evaluate(&call.args)?;
        let (callee, arguments, trace) =
            (self.temporary(), self.arguments(&values), self.trace_of(path));
        let traced = quote_spanned!(name.span()=> #trace(#builder, #support::Callee::of(&#callee), #arguments));
        let (items, traced) =
            (self.items_for(path), self.typed_as(quote!(#callee(#(#values.value()),*)), traced));
        Ok(quote!({ #statements let #callee = #path; #items { #traced } }))
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Tokens> {
        let ExprMethodCall { method, turbofish, args, .. } = call;
        let place = self.place_for(&call.receiver, method == "swap")?;
        let (this, receiver) = (self.temporary_at(method.span()), self.temporary());
        // A fault gives its file and line, so the message is not needed.
        let has_message = method == "expect"
            && matches!(args.first(), Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })));
        let (statements, values) = self.evaluate(args.iter().skip(has_message.into()))?;
        let real_arguments = if has_message { quote!(#args) } else { quote!(#(#values.value()),*) };

        let (builder, support, arguments) = (&self.builder, &self.support, self.arguments(&values));
        let (trace, may_assign) = (method_trace_name(method), may_assign(args.to_token_stream()));
        let fallback = self.method_fallback(method);
        let traced = quote_spanned!(method.span()=> (&*#this.probe()).#trace #turbofish (#builder, #receiver, #arguments));
        let real_call = quote!(#this.value().#method #turbofish (#real_arguments));
        let places = places_name(method);
        let places = quote_spanned!(method.span()=> (&*#this.probe()).#places(#this));
        let unshadowed = self.rule_out_shadowing(method, &places);
        let traced = self.typed_as(quote!({ #unshadowed #real_call }), traced);
        Ok(quote!({
            let #this = #place;
            let #receiver = #builder.receiver(#this, #may_assign);
            #statements
            { use #support::Probe as _; #fallback #traced }
        }))
    }

    /// A block that fails to compile if a trait has `method` in one of these places, which core's
    /// `trace/shadowing.rs` explains.
    pub(super) fn rule_out_shadowing(&self, method: &Ident, places: &Tokens) -> Tokens {
        let names = Vec::from_iter(
            (0..9).map(|at| format_ident!("__impel_place_{at}", span = method.span())),
        );
        let (outer, inner) = names.split_at(3);
        quote_spanned!(method.span()=> {
            struct __Clear {
                is_not_a_traits_method: (),
            }
            impl __Clear {
                fn #method(self) -> __Clear { self }
            }
            trait DereferenceOrRenameTheTraitMethodForDeviceCode: ::core::marker::Sized {
                fn #method(self) -> __Clear { loop {} }
            }
            impl<T> DereferenceOrRenameTheTraitMethodForDeviceCode for T {}
            let (#(#outer,)* __impel_places) = #places.outer::<__Clear>();
            let (#(#inner,)*) = __impel_places.inner::<__Clear>();
            #(#names.#method().is_not_a_traits_method;)*
        })
    }

    /// An expression for the function that traces the one at `path`.
    pub fn trace_of(&self, path: &ExprPath) -> Tokens {
        let mut path = path.clone();
        let belongs_to_type = belongs_to_type(&path);
        let last = path.path.segments.last_mut().expect("a path has a segment");
        if belongs_to_type {
            last.ident = trace_name(&last.ident);
            return path.into_token_stream();
        }
        let (generics, span) = (std::mem::take(&mut last.arguments), last.ident.span());
        // The import takes the function's companion type if it has one. If not, the name still
        // means the type that `items_for` imported outside.
        quote_spanned!(span=> ({ use #path as __Callee; __Callee::__trace #generics }))
    }

    /// What must be in scope around [`trace_of`](Self::trace_of).
    pub fn items_for(&self, path: &ExprPath) -> Tokens {
        let (support, name) = (&self.support, last_name(&path.path));
        if !belongs_to_type(path) {
            return quote_spanned!(name.span()=> use #support::builtin::Unmarked as __Callee;);
        }
        let (fallback, owner) =
            (self.function_fallback(name), path.path.segments.iter().nth_back(1));
        // A module named after a number type would lend its functions that type's traces.
        match owner.map(|owner| &owner.ident).filter(|owner| !names_a_constant(owner)) {
            Some(owner) if path.qself.is_none() => {
                let arguments = &path.path.segments.last().expect("it has a name").arguments;
                let check = (!is_conversion(name)).then(|| {
                    quote_spanned!(name.span()=> #support::shadowing::same_function(&#path, &<#owner>::#name #arguments);)
                });
                quote!(#fallback #check)
            }
            _ => fallback,
        }
    }

    /// A trait that gives every type the trace of the standard library's method `name`, with a bound
    /// that only the right types meet. A `#[device] impl` is inherent, so it takes precedence.
    fn method_fallback(&self, name: &Ident) -> Tokens {
        let (support, text) = (&self.support, name.unraw().to_string());
        let (trace, places) = (method_trace_name(name), places_name(name));
        let class = format_ident!("{}", builtin::class_of(&text));
        let passing = format_ident!("{}", builtin::passing_of(&text));
        let conversion = (text == "into")
            .then(|| quote!(__Result: #support::builtin::Primitive, Self: ::core::convert::Into<__Result>));
        let class = if text == "from" { format_ident!("Nothing") } else { class };
        quote! {
            trait __Builtin: ::core::marker::Sized {
                #[inline]
                #[track_caller]
                fn #trace<__Arguments, __Result: #support::DeviceValue>(&self, builder: &#support::Builder, receiver: #support::Receiver, arguments: #support::Sym<__Arguments>) -> #support::Sym<__Result>
                where
                    #conversion
                {
                    builder.builtin(#text, ::core::option::Option::Some(receiver), arguments)
                }

                fn #places<__R>(&self, receiver: #support::Sym<__R>) -> #support::shadowing::Places<__R, #support::shadowing::#passing>
                where
                    __R: #support::builtin::#class<Self>,
                {
                    #support::shadowing::Places::of(receiver)
                }
            }
            impl<T> __Builtin for T {}
        }
    }

    /// The same for a call by path. A type's own function comes before any trait's there, but the
    /// conversions are traits' functions, and an array has none of its own.
    fn function_fallback(&self, name: &Ident) -> Tokens {
        let (support, text, trace) = (&self.support, name.unraw().to_string(), trace_name(name));
        let class =
            Some(builtin::class_of(&text)).filter(|class| class != "Items" && class != "Counted");
        let class = format_ident!("{}", class.as_deref().unwrap_or("Nothing"));
        let (conversion, traced) = match &*text {
            "from" => (
                quote!(__Result: #support::builtin::FromPrimitive<__Arguments>),
                quote!(__Result::callee()),
            ),
            "into" => (
                quote!(__Result: #support::builtin::Primitive, Self: ::core::convert::Into<__Result>),
                quote!(#support::Callee::of(&<Self as ::core::convert::Into<__Result>>::into)),
            ),
            _ => (Tokens::new(), quote!(callee)),
        };
        quote! {
            trait __Builtin: ::core::marker::Sized {
                #[inline]
                #[track_caller]
                fn #trace<__Arguments, __Result: #support::DeviceValue>(builder: &#support::Builder, callee: #support::Callee, arguments: #support::Sym<__Arguments>) -> #support::Sym<__Result>
                where
                    Self: #support::builtin::#class,
                    #conversion
                {
                    builder.expect_callee(#text, #traced, callee);
                    builder.builtin(#text, ::core::option::Option::None, arguments)
                }
            }
            impl<T> __Builtin for T {}
        }
    }

    /// The tuple of a call's arguments, each coerced to the type that the callee takes.
    fn arguments(&self, values: &[Ident]) -> Tokens {
        let builder = &self.builder;
        if values.is_empty() {
            quote!(#builder.unit())
        } else {
            self.aggregate(values, |values| quote!((#(#values,)*)))
        }
    }
}

/// A call of a constructor. Only that is a pattern too, so a function of such a name is refused.
fn constructed(path: &ExprPath, fields: &[Tokens]) -> Tokens {
    let call = quote!(#path(#(#fields),*));
    quote!({ if let #path(..) = (#call) {} #call })
}

fn is_conversion(name: &Ident) -> bool {
    name.unraw() == "from" || name.unraw() == "into"
}

/// `Type::function`, as against `module::function`.
fn belongs_to_type(path: &ExprPath) -> bool {
    let owner = path.path.segments.iter().nth_back(1).map(|segment| &segment.ident);
    path.qself.is_some()
        || owner.is_some_and(|owner| {
            names_a_constant(owner) || PRIMITIVES.iter().any(|primitive| owner == primitive)
        })
}
