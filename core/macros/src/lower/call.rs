//! Calls. The compiler finds each callee's trace: by its path, or by the type that it belongs to.

use proc_macro2::{Ident, TokenStream as Tokens, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Result};

use super::{Lowering, builtin, last_name, names_a_constant, names_variant, ungroup, unsupported};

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
                quote!(#path(#(#values.value())*)),
                quote!(#builder.option(::core::option::Option::Some(#(#values.erase())*))),
            );
            return Ok(quote!({ #statements #traced }));
        }
        if names_a_constant(name) {
            // Only a tuple struct can be built with braces too, so a function so named is refused.
            let fields = (0..call.args.len()).map(syn::Index::from);
            return self.positional(&call.args, |values| quote!(#path { #(#fields: #values),* }));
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
        let (place, this, receiver) = (
            self.place_for(&call.receiver, method == "swap")?,
            self.temporary_at(method.span()),
            self.temporary(),
        );
        // A fault gives its file and line, so the message is not needed.
        let has_message = method == "expect"
            && matches!(args.first(), Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })));
        let (statements, values) = self.evaluate(args.iter().skip(has_message.into()))?;
        let real_arguments = if has_message { quote!(#args) } else { quote!(#(#values.value()),*) };

        let (builder, support, arguments) = (&self.builder, &self.support, self.arguments(&values));
        let (trace, may_assign) = (method_trace_name(method), may_assign(args.to_token_stream()));
        let fallback = self.fallback(
            method,
            &trace,
            quote!(&self, builder: &#support::Builder, receiver: #support::Receiver),
            quote!(Some(receiver)),
        );
        let traced = quote_spanned!(method.span()=> (&*#this.probe()).#trace #turbofish (#builder, #receiver, #arguments));
        let real_call = quote!(#this.value().#method #turbofish (#real_arguments));
        let rivals =
            turbofish.is_none().then(|| self.rule_out_rivals(method, args.len(), &real_call));
        let traced = self.typed_as(quote!(#rivals { #real_call }), traced);
        Ok(quote!({
            let #this = #place;
            let #receiver = #builder.receiver(#this, #may_assign);
            #statements
            { use #support::Probe as _; #fallback #traced }
        }))
    }

    /// A trait's method can come before the one that is traced: before a struct's own `&self`
    /// method, or an array's, which is really its slice's. Making the call with one more trait
    /// in scope turns that into an error of ambiguity. It gives the start of an `if` chain.
    fn rule_out_rivals(&self, method: &Ident, arity: usize, real_call: &Tokens) -> Tokens {
        let support = &self.support;
        let types = Vec::from_iter((0..arity).map(|index| format_ident!("A{index}")));
        let rival = |receiver: Tokens, class: Tokens| {
            quote!(if false {
                trait RenameTheTraitMethodForDeviceCode: Sized {
                    fn #method<R, #(#types),*>(#receiver, #(_: #types),*) -> R {
                        loop {}
                    }
                }
                impl<T: #support::builtin::#class> RenameTheTraitMethodForDeviceCode for T {}
                #real_call
            } else)
        };
        let mut rivals = rival(quote!(self), quote!(Derived));
        if builtin::class_of(&method.to_string()) == "Items" {
            rivals
                .extend([rival(quote!(self), quote!(Items)), rival(quote!(&self), quote!(Items))]);
        }
        rivals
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
        self.fallback(
            name,
            &trace_name(name),
            quote!(builder: &#support::Builder, _: #support::Callee),
            quote!(None),
        )
    }

    /// A trait that gives every type the trace of the standard library's `name`, with a bound that
    /// only the right types meet. A `#[device] impl` is inherent, so it takes precedence.
    fn fallback(
        &self,
        name: &Ident,
        trace: &Ident,
        parameters: Tokens,
        receiver: Tokens,
    ) -> Tokens {
        let (support, name) = (&self.support, name.unraw().to_string());
        let class = format_ident!("{}", builtin::class_of(&name));
        let conversion = match &*name {
            "from" => quote!(__Result: #support::builtin::FromPrimitive<__Arguments>),
            // On references, `Ord` has these three too.
            "into" | "min" | "max" | "clamp" => quote!(__Result: #support::builtin::Primitive),
            _ => Tokens::new(),
        };
        quote! {
            trait __Builtin: Sized {
                #[inline]
                #[track_caller]
                fn #trace<__Arguments, __Result: #support::DeviceValue>(#parameters, arguments: #support::Sym<__Arguments>) -> #support::Sym<__Result>
                where
                    Self: #support::builtin::#class,
                    #conversion
                {
                    builder.builtin(#name, ::core::option::Option::#receiver, arguments)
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

/// `Type::function`, as against `module::function`.
fn belongs_to_type(path: &ExprPath) -> bool {
    let owner = path.path.segments.iter().nth_back(1).map(|segment| &segment.ident);
    path.qself.is_some()
        || owner.is_some_and(|owner| {
            names_a_constant(owner) || PRIMITIVES.iter().any(|primitive| owner == primitive)
        })
}
