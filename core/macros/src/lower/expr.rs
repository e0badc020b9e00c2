//! Expressions that compute a value.

use proc_macro2::{Ident, TokenStream as Tokens, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprRange, ExprStruct, Result, Stmt, UnOp};

use super::{Lowered, Lowering, builtin, member_name, unsupported};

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

/// Each token's text, with a group's opening bracket before its contents.
fn flatten(tokens: Tokens) -> Vec<String> {
    let texts = |token| match token {
        TokenTree::Group(group) => {
            [vec![group.to_string().chars().take(1).collect()], flatten(group.stream())].concat()
        }
        token => vec![token.to_string()],
    };
    tokens.into_iter().flat_map(texts).collect()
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
                let place = self.place(expr)?;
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
                    quote_spanned!(op.span()=> #op #operand.scalar()),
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
        let (a, b, name) =
            (self.temporary_at(op.span()), self.temporary_at(op.span()), format_ident!("{name}"));
        let method = match op {
            BinOp::Eq(_) | BinOp::Ne(_) => "equate",
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => "order",
            _ => "binary",
        };
        let traced = self.may_fault(op.span(), method, quote!(#support::BinOp::#name, #a, #b));

        let (real_a, real_b) =
            (quote_spanned!(op.span()=> #a.scalar()), quote_spanned!(op.span()=> #b.scalar()));
        Ok(Lowered::from(if assigns {
            let (value, place, result) = (self.expr(right)?, self.place(left)?, self.temporary());
            let order = self
                .sides_may_interact(left, right)
                .then(|| quote_spanned!(op.span()=> #support::builtin::right_side_first(#a);));
            let witness = quote!({ let mut #result = #real_a; #result #op #real_b; #result });
            let traced = self.typed_as(witness, traced);
            quote!({ let #b = #value; let #a = #builder.writable(#place); #order #builder.assign(#a, #traced) })
        } else {
            let (left, right) = (self.expr(left)?, self.expr(right)?);
            let traced = if method == "binary" {
                self.typed_as(quote!(#real_a #op #real_b), traced)
            } else {
                traced
            };
            quote!({ let #a = #left; let #b = #right; #traced })
        }))
    }

    /// Whether it could matter which side of a compound assignment is evaluated first: a variable
    /// of the left side's indices is on the right too, and one of the two might change it.
    fn sides_may_interact(&self, left: &Expr, right: &Expr) -> bool {
        let indices =
            left.to_token_stream().into_iter().filter(|token| matches!(token, TokenTree::Group(_)));
        let (left, right) = (flatten(indices.collect()), flatten(right.to_token_stream()));
        let is_shared = |token: &String| {
            right.contains(token)
                && (token == "self" || self.locals.iter().any(|local| local == token))
        };
        let calls = |tokens: &[String]| {
            tokens.windows(2).any(|pair| pair[1] == "(" && pair[0].ends_with(char::is_alphanumeric))
        };
        let calls_own_method = right.windows(3).any(|three| {
            let may_be_own =
                builtin::class_of(&three[1]) == "Nothing" || builtin::is_of_a_handle(&three[1]);
            three[0] == "." && three[2] == "(" && may_be_own
        });
        let assigns = left.iter().chain(&right).any(|token| token == "mut" || token == "{");
        left.iter().any(is_shared)
            && (assigns
                || calls(&left)
                || calls_own_method
                || (left.contains(&"*".into()) && calls(&right)))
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

    /// A tuple, array, range or tuple struct, which `construct` writes from real values.
    pub(super) fn positional<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        construct: impl FnOnce(&[Tokens]) -> Tokens,
    ) -> Result<Tokens> {
        let (statements, names) = self.evaluate(parts)?;
        let traced = self.aggregate(&names, construct);
        Ok(quote!({ #statements #traced }))
    }

    /// The same, of parts that are evaluated already.
    pub(super) fn aggregate(
        &self,
        parts: &[Ident],
        construct: impl FnOnce(&[Tokens]) -> Tokens,
    ) -> Tokens {
        let (builder, support, position) = (&self.builder, &self.support, 0..parts.len());
        let values: Vec<_> = parts.iter().map(|part| quote!(#part.value())).collect();
        let traced =
            quote!(#builder.aggregate(&[#((#support::Member::Nth(#position), #parts.erase())),*]));
        self.typed_as(construct(&values), traced)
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
}
