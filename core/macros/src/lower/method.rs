//! Method calls.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{ExprMethodCall, Result};

use super::{Lowering, unsupported};

/// The methods of integers and floats that backends provide.
const SCALAR_METHODS: &[&str] = &[
    "abs",
    "ceil",
    "count_ones",
    "floor",
    "is_nan",
    "max",
    "min",
    "mul_add",
    "rotate_left",
    "rotate_right",
    "sqrt",
    "to_bits",
    "to_f32",
    "wrapping_add",
    "wrapping_mul",
    "wrapping_neg",
    "wrapping_sub",
];

impl Lowering {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Tokens> {
        let (method, name) = (&call.method, call.method.to_string());
        let (statements, operands) =
            self.evaluate(std::iter::once(&*call.receiver).chain(&call.args))?;
        let (builder, receiver, arguments) = (&self.builder, &operands[0], &operands[1..]);
        let traced = if name == "len" {
            quote!(#builder.len(#receiver))
        } else if SCALAR_METHODS.contains(&&*name) {
            let witness = quote!(#receiver.scalar().#method(#(#arguments.scalar()),*));
            self.typed_as(witness, quote!(#builder.method(#name, &[#(#operands.erase()),*])))
        } else {
            return unsupported(method, &format!("the method `{name}`"));
        };
        Ok(quote!({ #statements #traced }))
    }
}
