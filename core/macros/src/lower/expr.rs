//! Expressions that compute a value.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprRange, ExprStruct, Result, Stmt, UnOp};

use super::place::Use;
use super::{Lowered, Lowering, last_name, member_name, ungroup, unsupported};

/// Literals are evaluated whole, with their signs and casts: apart, `3000000000 as u64` would
/// begin as an `i32`.
fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Paren(inner) => is_literal(&inner.expr),
        Expr::Group(inner) => is_literal(&inner.expr),
        Expr::Unary(inner) => is_literal(&inner.expr),
        Expr::Cast(inner) => is_literal(&inner.expr),
        Expr::Block(inner) => {
            matches!(&inner.block.stmts[..], [Stmt::Expr(only, None)] if is_literal(only))
        }
        _ => false,
    }
}

/// Whether a cast would give its type to a literal that the traced copy cannot take whole.
fn ends_in_bare_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. }) => literal.suffix().is_empty(),
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Float(literal), .. }) => {
            literal.suffix().is_empty()
        }
        Expr::Paren(inner) => ends_in_bare_literal(&inner.expr),
        Expr::Group(inner) => ends_in_bare_literal(&inner.expr),
        Expr::Unary(inner) => ends_in_bare_literal(&inner.expr),
        Expr::Block(inner) => {
            matches!(inner.block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_bare_literal(last))
        }
        _ => false,
    }
}

/// Whether it is a variable or a field of one, which takes no evaluating.
fn is_plain_place(expr: &Expr) -> bool {
    match ungroup(expr) {
        Expr::Field(field) => is_plain_place(&field.base),
        other => matches!(other, Expr::Path(_)),
    }
}

/// The IR's name for an operator, and whether it assigns.
fn operation(op: BinOp) -> Result<(&'static str, bool)> {
    macro_rules! table {
        ($($plain:ident $(/ $assigning:ident)?),+) => {
            match op {
                $(
                    BinOp::$plain(_) => Ok((stringify!($plain), false)),
                    $(BinOp::$assigning(_) => Ok((stringify!($plain), true)),)?
                )+
                _ => unsupported(op, "this operator"),
            }
        };
    }
    table! {
        Add / AddAssign, Sub / SubAssign, Mul / MulAssign, Div / DivAssign, Rem / RemAssign,
        BitAnd / BitAndAssign, BitOr / BitOrAssign, BitXor / BitXorAssign, Shl / ShlAssign, Shr / ShrAssign,
        Eq, Ne, Lt, Le, Gt, Ge
    }
}

impl Lowering {
    pub fn expr(&mut self, expr: &Expr) -> Result<Lowered> {
        let (builder, support) = (self.builder.clone(), self.support.clone());
        Ok(Lowered::from(match expr {
            _ if is_literal(expr) => quote!(#builder.constant(#expr)),
            Expr::Const(block) => quote!(#builder.constant(#block)),
            Expr::Paren(inner) => return self.expr(&inner.expr),
            Expr::Group(inner) => return self.expr(&inner.expr),
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                let place = self.place(expr, &Use::Read)?;
                quote!(#builder.read(#place))
            }
            Expr::Assign(assign) => self.assign(assign)?,
            Expr::Reference(reference) => self.borrow(reference)?,
            Expr::Range(range) => self.range(range)?,
            Expr::Cast(cast) if ends_in_bare_literal(&cast.expr) => {
                return unsupported(
                    &cast.expr,
                    "casting a block that ends in a literal with no suffix",
                );
            }
            Expr::Cast(cast) => {
                let (value, ty) = (self.expr(&cast.expr)?, &cast.ty);
                quote!(#builder.cast::<_, #ty>(#value))
            }
            Expr::Unary(unary) => {
                let (op, operand) = (unary.op, self.temporary_at(unary.op.span()));
                let name = if let UnOp::Neg(_) = op { quote!(Neg) } else { quote!(Not) };
                let value = self.expr(&unary.expr)?;
                let traced = self.typed_as(
                    quote_spanned!(op.span()=> #op #operand.value()),
                    self.call_at(
                        op.span(),
                        "operate",
                        quote!(#support::which::#name, #operand, #builder.unit()),
                    ),
                );
                quote!({ let #operand = #value; #traced })
            }
            Expr::Binary(binary) => return self.binary(binary),
            Expr::Tuple(tuple) if tuple.elems.is_empty() => quote!(#builder.unit()),
            Expr::Tuple(tuple) => self.positional(&tuple.elems, |fields| quote!((#(#fields,)*)))?,
            Expr::Array(array) => self.positional(&array.elems, |items| quote!([#(#items),*]))?,
            Expr::Repeat(repeat) => {
                let (value, len, item) = (self.expr(&repeat.expr)?, &repeat.len, self.temporary());
                let traced =
                    self.typed_as(quote!([#item.value(); #len]), quote!(#builder.repeat(#item)));
                quote!({ let #item = #value; #traced })
            }
            Expr::Struct(literal) => self.struct_literal(literal)?,
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) => self.method_call(call)?,
            Expr::Macro(call) => return self.macro_call(&call.mac),
            _ => return self.flow(expr),
        }))
    }

    fn range(&mut self, range: &ExprRange) -> Result<Tokens> {
        let ExprRange { start: Some(start), limits, end: Some(end), .. } = range else {
            return unsupported(range, "a range with an open end");
        };
        self.positional([&**start, &**end], |ends| {
            let (start, end) = (&ends[0], &ends[1]);
            quote!(#start #limits #end)
        })
    }

    fn binary(&mut self, binary: &ExprBinary) -> Result<Lowered> {
        let ExprBinary { left, op, right, .. } = binary;
        if let BinOp::And(_) | BinOp::Or(_) = op {
            return self.short_circuit(binary);
        }
        let (name, assigns) = operation(*op)?;
        let (builder, support) = (self.builder.clone(), self.support.clone());
        let (a, b) = (self.temporary_at(op.span()), self.temporary_at(op.span()));
        let (name, witness) = (
            format_ident!("{name}{}", if assigns { "Assign" } else { "" }),
            quote_spanned!(op.span()=> #a.value() #op #b.value()),
        );
        let traced = match op {
            BinOp::Eq(_) | BinOp::Ne(_) => self.call_at(
                op.span(),
                "holds",
                quote!(#support::which::PartialEq, #support::BinOp::#name, #a, #b),
            ),
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => self.call_at(
                op.span(),
                "holds",
                quote!(#support::which::PartialOrd, #support::BinOp::#name, #a, #b),
            ),
            _ => self.call_at(op.span(), "operate", quote!(#support::which::#name, #a, #b)),
        };
        if !assigns {
            let (left, right, traced) =
                (self.expr(left)?, self.expr(right)?, self.typed_as(witness, traced));
            return Ok(quote!({ let #a = #left; let #b = #right; #traced }).into());
        }

        let (place, value, result) =
            (self.place(left, &Use::Write)?, self.expr(right)?, self.temporary());
        let traced = self.typed_as(
            quote_spanned!(op.span()=> { let mut #result = #a.value(); #result #op #b.value() }),
            traced,
        );
        let [place, value] =
            [quote!(let #a = #builder.writable(#place);), quote!(let #b = #value;)];
        if is_plain_place(left) {
            return Ok(quote!({ #value #place #traced }).into());
        }
        let (first, second) = (self.temporary(), self.temporary());
        Ok(Lowered::from(quote!({
            #builder.begin_deferred();
            #place
            let #first = #builder.end_deferred();
            #builder.begin_deferred();
            #value
            let #second = #builder.end_deferred();
            #builder.in_order([#first, #second], #support::overload::Sides(#a, #b).right_is_first());
            #traced
        })))
    }

    /// Statements that evaluate expressions in order, and the names of their values.
    pub(super) fn evaluate<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<(Tokens, Vec<Ident>)> {
        let (mut statements, mut names) = (Tokens::new(), Vec::new());
        for expr in exprs {
            let (value, name) = (self.expr(expr)?, self.temporary_at(expr.span()));
            statements.extend(quote!(let #name = #value;));
            names.push(name);
        }
        Ok((statements, names))
    }

    /// A tuple, array or range, which `construct` writes from real values.
    pub(super) fn positional<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        construct: impl FnOnce(&[Tokens]) -> Tokens,
    ) -> Result<Tokens> {
        let (statements, names) = self.evaluate(parts)?;
        let (builder, support, position) = (&self.builder, &self.support, 0..names.len());
        let values: Vec<_> = names.iter().map(|part| quote!(#part.value())).collect();
        let traced =
            quote!(#builder.aggregate(&[#((#support::Member::Nth(#position), #names.erase())),*]));
        let traced = self.typed_as(construct(&values), traced);
        Ok(quote!({ #statements #traced }))
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> Result<Tokens> {
        let values = literal.fields.iter().map(|field| &field.expr);
        let (statements, mut values) = self.evaluate(values.chain(literal.rest.as_deref()))?;
        let (rest, made) = (literal.rest.as_ref().and_then(|_| values.pop()), self.temporary());
        let (builder, support, path) = (&self.builder, &self.support, &literal.path);
        let name = last_name(path).unraw().to_string();
        let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
        let names = members.iter().map(|member| member_name(member));
        let parts = quote!(&[#((#support::Member::Named(#names), #values.erase())),*]);
        let fields = quote!(#(#members: #values.value(),)*);
        let traced = match rest {
            Some(rest) => self.typed_as(
                quote!(#path { #fields ..#rest.value() }),
                quote!(#builder.update(#parts, #rest)),
            ),
            None => {
                self.typed_as(quote!(#path { #fields }), quote!(#builder.construct(#name, #parts)))
            }
        };
        let check = self.confirm_fields(path, &made, members.into_iter());
        Ok(
            quote!({ #statements let #made = #support::Sym::UNKNOWN; #check if false { #made } else { #traced } }),
        )
    }
}
