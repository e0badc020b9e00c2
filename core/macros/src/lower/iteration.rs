//! The iterators whose items can be found from their positions.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Expr, Result};

use super::Lowering;
use super::pipeline::is_iterator;
use super::place::Use;

pub struct Iterator {
    /// Evaluate the operands.
    pub statements: Tokens,
    /// The real iterator, as the witness of its items' type.
    pub witness: Tokens,
    /// An expression of the builder's `Iteration`.
    pub traced: Tokens,
}

impl Lowering {
    pub(super) fn iterator(&mut self, expr: &Expr) -> Result<Iterator> {
        if let Some(at) = self
            .iterators
            .iter()
            .position(|(name, _)| matches!(expr, Expr::Path(it) if it.path.is_ident(name)))
        {
            return Ok(self.iterators.remove(at).1);
        }
        let (builder, source) = (self.builder.clone(), self.temporary());
        let from_source = |value: Tokens, witness: Tokens| Iterator {
            statements: quote!(let #source = #value;),
            witness,
            traced: quote!(#builder.iterate(#source)),
        };
        let call = match expr {
            Expr::Paren(inner) => return self.iterator(&inner.expr),
            Expr::Group(inner) => return self.iterator(&inner.expr),
            Expr::MethodCall(call) => call,
            _ => return Ok(from_source(self.expr(expr)?.tokens, quote!(#source.value()))),
        };
        let (method, support) = (&call.method, self.support.clone());
        let passing =
            if method == "iter_mut" { quote!(Exclusive<true>) } else { quote!(Shared<true>) };
        let places =
            quote!(#support::shadowing::Places::<_, #support::shadowing::#passing>::of(#source));
        let unshadowed = self.rule_out_shadowing(method, &places);
        let items =
            |call| quote!({ #support::shadowing::items(#source); #unshadowed #source.#call });
        let bound = if method == "into_iter" { quote!(into_iterator) } else { quote!(iterator) };
        let adapt = |Iterator { statements, witness, traced },
                     more: Tokens,
                     real_argument: Tokens,
                     trace: &dyn Fn(Tokens) -> Tokens| Iterator {
            statements: quote!(#statements #more),
            witness: quote!(#support::shadowing::#bound(#witness).#method(#real_argument)),
            traced: trace(traced),
        };
        Ok(match (method.to_string().as_str(), call.args.first()) {
            ("iter", None) => from_source(
                self.place(&call.receiver, &Use::Read)?,
                items(quote!(shared().#method())),
            ),
            ("iter_mut", None) => {
                let place = self.place(&call.receiver, &Use::Write)?;
                from_source(quote!(#builder.writable(#place)), items(quote!(exclusive().#method())))
            }
            (name @ ("windows" | "chunks" | "chunks_exact"), Some(size)) => {
                let (place, value, size) =
                    (self.place(&call.receiver, &Use::Read)?, self.expr(size)?, self.temporary());
                Iterator {
                    statements: quote!(let #source = #place; let #size = #value;),
                    witness: items(quote!(shared().#method(#size.value()))),
                    traced: self.call_at(
                        method.span(),
                        name,
                        quote!(#builder.iterate(#source), #size),
                    ),
                }
            }
            ("into_iter" | "copied", None) => {
                adapt(self.iterator(&call.receiver)?, quote!(), quote!(), &|traced| traced)
            }
            ("rev" | "enumerate", None) => adapt(
                self.iterator(&call.receiver)?,
                quote!(),
                quote!(),
                &|traced| quote!(#builder.#method(#traced)),
            ),
            (name @ ("step_by" | "take" | "skip"), Some(step))
                if name == "step_by" || is_iterator(&call.receiver) =>
            {
                let (inner, step) = (self.iterator(&call.receiver)?, self.expr(step)?);
                let trace = |traced| self.call_at(method.span(), name, quote!(#traced, #source));
                adapt(inner, quote!(let #source = #step;), quote!(#source.value()), &trace)
            }
            ("zip", Some(other)) => {
                let (inner, Iterator { statements, witness, traced: other }) =
                    (self.iterator(&call.receiver)?, self.iterator(other)?);
                adapt(inner, statements, witness, &|traced| quote!(#builder.zip(#traced, #other)))
            }
            _ => from_source(self.expr(expr)?.tokens, quote!(#source.value())),
        })
    }
}
