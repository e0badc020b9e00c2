//! Method calls. The compiler finds each one's trace by the receiver's type, as core's `trace/method.rs` explains.

use proc_macro2::{Ident, TokenStream as Tokens, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprMethodCall, Result};

use super::closure::Arguments;
use super::place::Use;
use super::{Lowering, builtin};

/// The method that finds the trace of the method `name`.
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

/// The real call, in a block that fails to compile if a private method hides the one that is traced. Core's
/// `trace/shadowing.rs` explains it.
fn rule_out_hiding(method: &Ident, owner: &Tokens, this: &Ident, real: &Tokens) -> Tokens {
    let (name, span) = (method.unraw().to_string(), method.span());
    let reason = format!(
        "this call does not reach the trait's `{name}`; put `#[device]` on the type's own `{name}`, or rename it"
    );
    let demand = |lint: &str| {
        let lint = Ident::new(lint, span);
        quote_spanned!(span=> #[deny(unfulfilled_lint_expectations)] #[cfg_attr(not(miri), expect(#lint, reason = #reason))])
    };
    let (is_marked, must_be_used) = (demand("deprecated_in_future"), demand("unused_must_use"));
    let is_standard = match &*name {
        "cmp" | "partial_cmp" => quote_spanned!(span=> #must_be_used { #owner.must_use(); #real; }),
        "into" => quote_spanned!(span=>
            let (receiver, expected) = #owner.convertible(#this);
            let _ = [expected, receiver.into()];
        ),
        _ => Tokens::new(),
    };
    quote_spanned!(span=> #is_marked { #is_standard #owner.deprecated(); #real })
}

impl Lowering {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Tokens> {
        if let Some(consumed) = self.consume(call)? {
            return Ok(consumed);
        }
        let ExprMethodCall { method, turbofish, args, .. } = call;
        let (name, uses) = (method.unraw().to_string(), self.temporary());
        if name == "eval" {
            self.note_evaluated(&call.receiver);
        }
        let place = self.place(
            &call.receiver,
            &Use::ByMethod { passing: uses.clone(), writes: name == "swap" },
        )?;
        let [this, hook, receiver] = [(); 3].map(|()| self.temporary_at(method.span()));
        // A fault gives its file and line, so the message is not needed.
        let has_message = name == "expect"
            && matches!(args.first(), Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })));
        let Arguments { statements, real, tuple, typing, traced: arguments } =
            self.arguments(args.iter().skip(has_message.into()), builtin::closure_arity(&name))?;
        let real_arguments = if has_message { quote!(#args) } else { quote!(#(#real),*) };

        let (builder, support) = (&self.builder, &self.support);
        let (trace, may_assign) = (method_trace_name(method), may_assign(args.to_token_stream()));
        let found = quote_spanned!(method.span()=> #this.probe().#trace #turbofish ());
        let unshadowed = self.rule_out_shadowing(
            method,
            &quote_spanned!(method.span()=> #hook.places(#this, #uses)),
        );
        // With `Num` in scope, another trait's `cast` is ambiguous.
        let import = (name == "cast").then(|| quote!(use #support::Num as _;));
        let traced =
            quote_spanned!(method.span()=> #hook.call(#builder, #name, #receiver, #arguments));
        let real = quote!(#this.value().#method #turbofish (#real_arguments));
        let real =
            rule_out_hiding(method, &quote_spanned!(method.span()=> #hook.owner()), &this, &real);
        let traced = self
            .typed_as(quote!({ #import #unshadowed #hook.takes(#tuple); #typing #real }), traced);
        let call = quote!({
            let #uses = #support::Sym::UNKNOWN;
            let #this = #place;
            let #receiver = #builder.receiver(#this, #may_assign);
            let #hook = if false { loop {} #found } else { #support::Hook::UNKNOWN };
            #statements
            #traced
        });
        self.methods.insert(name);
        Ok(call)
    }

    /// The items that all the code lowered so far needs in scope: the built-in methods of the names that it calls,
    /// and a last resort for each, whose bound gives the error.
    pub fn preamble(&self) -> Tokens {
        let (support, mut built_in, mut missing) = (&self.support, Tokens::new(), Tokens::new());
        for name in &self.methods {
            let trace = format_ident!("__method_{name}");
            let hook = |passing| quote!(#support::Hook<#support::shadowing::#passing, __A, __R, #support::Builtin>);
            for (class, passing) in builtin::classes_of(name) {
                let (holder, hook) = (format_ident!("__{class}_{name}"), hook(passing));
                built_in.extend(quote! {
                    trait #holder<Group> { fn #trace<__A, __R>(&self) -> #hook { loop {} } }
                    impl<Group, T: #support::builtin::#class<Group> + ?::core::marker::Sized> #holder<Group> for #support::Probed<T> {}
                });
            }
            let hook = hook(quote!(ByValue));
            missing.extend(quote!(fn #trace<__A, __R>(&mut self) -> #hook where Self: #support::builtin::HasMethod { loop {} }));
        }
        let missing = (!missing.is_empty()).then(|| {
            quote!(trait __Missing { #missing } impl<T: #support::builtin::Searched + ?::core::marker::Sized> __Missing for T {})
        });
        quote!(use #support::tracing::*; #built_in #missing)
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
}
