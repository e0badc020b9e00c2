//! The iterators that `for` can take.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use syn::{Expr, Result};

use super::{Lowering, builtin};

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
        let passing = format_ident!("{}", builtin::passing_of(&method.to_string()));
        let places =
            quote!(#support::shadowing::Places::<_, #support::shadowing::#passing>::of(#source));
        let unshadowed = self.rule_out_shadowing(method, &places);
        let items = |borrowed| quote!({ #support::shadowing::items(#source); #unshadowed #borrowed.#method() });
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
            ("iter", None) => {
                from_source(self.place(&call.receiver)?, items(quote!(#source.shared())))
            }
            ("iter_mut", None) => {
                let place = self.place_for(&call.receiver, true)?;
                from_source(quote!(#builder.writable(#place)), items(quote!(#source.exclusive())))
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
            ("step_by", Some(step)) => {
                let (inner, step) = (self.iterator(&call.receiver)?, self.expr(step)?);
                let trace =
                    |traced| self.may_fault(method.span(), "step_by", quote!(#traced, #source));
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
