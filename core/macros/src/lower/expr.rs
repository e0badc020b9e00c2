//! Expressions that compute a value or name a place.

use proc_macro2::{Ident, Span, TokenStream as Tokens};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCall, ExprPath, ExprStruct, Result, UnOp};

use super::{Lowered, Lowering, member_name, names_a_constant, trace_path, unsupported};

/// Literals are evaluated whole, with their signs and casts: apart, `3000000000 as u64` would
/// begin as an `i32`.
fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Paren(inner) => is_literal(&inner.expr),
        Expr::Group(inner) => is_literal(&inner.expr),
        Expr::Unary(inner) => is_literal(&inner.expr),
        Expr::Cast(inner) => is_literal(&inner.expr),
        _ => false,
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
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => {
                let place = self.place(expr)?;
                quote!(#builder.read(#place))
            }
            Expr::Assign(assign) => {
                let (value, place, held) =
                    (self.expr(&assign.right)?, self.place(&assign.left)?, self.temporary());
                quote!({ let #held = #value; #builder.assign(#place, #held) })
            }
            Expr::Cast(cast) => {
                let (value, ty) = (self.expr(&cast.expr)?, &cast.ty);
                quote!(#builder.cast::<_, #ty>(#value))
            }
            Expr::Unary(unary) => {
                let (op, operand) = (unary.op, self.temporary());
                let name = match op {
                    UnOp::Neg(_) => quote!(Neg),
                    UnOp::Not(_) => quote!(Not),
                    _ => return unsupported(op, "dereferencing"),
                };
                let value = self.expr(&unary.expr)?;
                let traced = self.typed_as(
                    quote!(#op #operand.scalar()),
                    quote!(#builder.unary(#support::UnOp::#name, #operand)),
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

    /// Names a variable or a part of one without reading it. Any other expression is evaluated.
    fn place(&mut self, expr: &Expr) -> Result<Tokens> {
        let (builder, support) = (self.builder.clone(), self.support.clone());
        Ok(match expr {
            Expr::Paren(inner) => self.place(&inner.expr)?,
            Expr::Group(inner) => self.place(&inner.expr)?,
            Expr::Path(path) => self.variable(path),
            Expr::Field(field) => {
                let (base, whole, member) =
                    (self.place(&field.base)?, self.temporary(), &field.member);
                let name = member_name(member);
                let traced = quote!(#builder.member(#whole, #support::Member::Named(#name)));
                let traced = self.typed_as(quote!(#whole.value().#member), traced);
                quote!({ let #whole = #base; #traced })
            }
            Expr::Index(index) => {
                let (items, position) = (self.place(&index.expr)?, self.expr(&index.index)?);
                self.may_fault(index.bracket_token.span.open(), "index", quote!(#items, #position))
            }
            _ => self.expr(expr)?.tokens,
        })
    }

    fn variable(&mut self, path: &ExprPath) -> Tokens {
        match path.path.get_ident() {
            Some(name) if self.locals.contains(name) => quote!(#name),
            Some(name) if !names_a_constant(name) => {
                if !self.captures.contains(name) {
                    self.captures.push(name.clone());
                }
                quote!(#name)
            }
            _ => {
                let builder = &self.builder;
                quote!(#builder.constant(const { #path }))
            }
        }
    }

    fn binary(&mut self, binary: &ExprBinary) -> Result<Lowered> {
        let ExprBinary { left, op, right, .. } = binary;
        if let BinOp::And(_) | BinOp::Or(_) = op {
            return self.short_circuit(binary);
        }
        let (name, assigns) = operation(*op)?;
        let (builder, support) = (self.builder.clone(), self.support.clone());
        let (a, b, name) = (self.temporary(), self.temporary(), format_ident!("{name}"));
        let traced = self.may_fault(op.span(), "binary", quote!(#support::BinOp::#name, #a, #b));

        let compares = matches!(
            op,
            BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
        );
        let real = |operand: &Expr| {
            let span = Span::mixed_site().located_at(operand.span());
            Ident::new(if compares { "ordered" } else { "scalar" }, span)
        };
        let (real_a, real_b) = (real(left), real(right));
        Ok(Lowered::from(if assigns {
            let (value, place, result) = (self.expr(right)?, self.place(left)?, self.temporary());
            let witness =
                quote!({ let mut #result = #a.#real_a(); #result #op #b.#real_b(); #result });
            let traced = self.typed_as(witness, traced);
            quote!({ let #b = #value; let #a = #place; #builder.assign(#a, #traced) })
        } else {
            let (left, right) = (self.expr(left)?, self.expr(right)?);
            let traced = self.typed_as(quote!(#a.#real_a() #op #b.#real_b()), traced);
            quote!({ let #a = #left; let #b = #right; #traced })
        }))
    }

    /// Statements that evaluate expressions in order, and the names of their values.
    pub(super) fn evaluate<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<(Tokens, Vec<Ident>)> {
        let (mut statements, mut names) = (Tokens::new(), Vec::new());
        for expr in exprs {
            let (value, name) = (self.expr(expr)?, self.temporary());
            statements.extend(quote!(let #name = #value;));
            names.push(name);
        }
        Ok((statements, names))
    }

    /// A tuple, array or tuple struct, which `construct` writes from real values.
    fn positional<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        construct: impl FnOnce(&[Tokens]) -> Tokens,
    ) -> Result<Tokens> {
        let (statements, names) = self.evaluate(parts)?;
        let (builder, support, position) = (&self.builder, &self.support, 0..names.len());
        let values: Vec<_> = names.iter().map(|name| quote!(#name.value())).collect();
        let traced =
            quote!(#builder.aggregate(&[#((#support::Member::Nth(#position), #names.erase())),*]));
        let traced = self.typed_as(construct(&values), traced);
        Ok(quote!({ #statements #traced }))
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> Result<Tokens> {
        let values = literal.fields.iter().map(|field| &field.expr);
        let (statements, mut values) = self.evaluate(values.chain(literal.rest.as_deref()))?;
        let rest = literal.rest.as_ref().and_then(|_| values.pop());
        let (builder, support, path) = (&self.builder, &self.support, &literal.path);
        let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
        let names = members.iter().map(|member| member_name(member));
        let parts = quote!(&[#((#support::Member::Named(#names), #values.erase())),*]);
        let fields = quote!(#(#members: #values.value(),)*);
        let traced = match rest {
            Some(rest) => self.typed_as(
                quote!(#path { #fields ..#rest.value() }),
                quote!(#builder.update(#parts, #rest)),
            ),
            None => self.typed_as(quote!(#path { #fields }), quote!(#builder.aggregate(#parts))),
        };
        Ok(quote!({ #statements #traced }))
    }

    fn call(&mut self, call: &ExprCall) -> Result<Tokens> {
        let Expr::Path(path) = &*call.func else {
            return unsupported(&call.func, "calling anything but a named function");
        };
        let name = &path.path.segments.last().expect("a path has a segment").ident;
        if names_a_constant(name) {
            // Only a tuple struct can be built with braces too, so a function so named is refused.
            let fields = (0..call.args.len()).map(syn::Index::from);
            return self.positional(&call.args, |values| quote!(#path { #(#fields: #values),* }));
        }
        if path.path.get_ident().is_some_and(|name| self.locals.contains(name)) {
            return unsupported(path, "calling a local variable");
        }
        let (builder, trace) = (self.builder.clone(), trace_path(path)?);
        let arguments = match call.args.len() {
            0 => quote!(#builder.unit()),
            _ => self.positional(&call.args, |values| quote!((#(#values,)*)))?,
        };
        Ok(quote!(#trace(#builder, #arguments)))
    }
}
