//! Expressions that name a place, borrow one or assign to one.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprAssign, ExprIndex, ExprPath, ExprReference, RangeLimits, Result, UnOp};

use super::{Kind, Lowering, member_name, self_name, ungroup, unsupported};

/// What is done with a place, which decides how it is indexed.
pub enum Use {
    Read,
    Write,
    /// What the method says whose receiver it is. The variable `passing` will have that as its type.
    ByMethod {
        passing: Ident,
        writes: bool,
    },
}

impl Lowering {
    /// Names a variable or a part of one without reading it. Any other expression is evaluated.
    pub(super) fn place(&mut self, expr: &Expr, usage: &Use) -> Result<Tokens> {
        if let Some(capture) = self.captured(expr) {
            return Ok(capture.used());
        }
        let (builder, support) = (self.builder.clone(), self.support.clone());
        Ok(match expr {
            Expr::Paren(inner) => self.place(&inner.expr, usage)?,
            Expr::Group(inner) => self.place(&inner.expr, usage)?,
            Expr::Path(path) => self.variable(path)?,
            Expr::Field(field) => {
                let (base, whole, member) =
                    (self.place(&field.base, usage)?, self.temporary(), &field.member);
                let name = member_name(member);
                let traced = quote!(#builder.member(#whole, #support::Member::Named(#name)));
                let traced = self.typed_as(quote!(#whole.value().#member), traced);
                quote!({ let #whole = #base; #traced })
            }
            Expr::Index(index) if let Some(slice) = self.subslice(index, usage)? => slice,
            Expr::Index(index) => {
                let (items, position) = (self.place(&index.expr, usage)?, self.expr(&index.index)?);
                let passing = match usage {
                    Use::Read => quote!(#support::Sym::<#support::shadowing::Shared>::UNKNOWN),
                    Use::Write => quote!(#support::Sym::<#support::shadowing::Exclusive>::UNKNOWN),
                    Use::ByMethod { passing, .. } => quote!(#passing),
                };
                self.call_at(
                    index.bracket_token.span.open(),
                    "index",
                    quote!(#items, #position, #passing),
                )
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(star), expr: reference, .. }) => {
                let reference = self.expr(reference)?;
                self.call_at(star.span, "deref", quote!(#reference))
            }
            _ => self.expr(expr)?.tokens,
        })
    }

    /// `value`, coerced to the type that its surroundings expect.
    pub(super) fn coerced(&self, value: &Ident) -> Tokens {
        let builder = &self.builder;
        self.typed_as(quote!(#value.value()), quote!(#builder.coerced(#value)))
    }

    fn variable(&mut self, path: &ExprPath) -> Result<Tokens> {
        let builder = self.builder.clone();
        let name = path
            .path
            .get_ident()
            .map(|name| if name == "self" { self_name() } else { name.clone() });
        let Some((name, at)) = name.and_then(|name| {
            Some((name.clone(), self.locals.iter().rposition(|(local, _)| *local == name)?))
        }) else {
            return Ok(quote!(#builder.constant(const { #path })));
        };
        if self.locals[at].1 == Kind::Closure {
            return Err(syn::Error::new_spanned(
                name,
                "device code can only call a closure, or pass it to a function",
            ));
        }
        self.uses.push((at, name.clone()));
        Ok(quote!(#name))
    }

    /// `items[range]`, as a reference, since device code has no unsized values.
    fn subslice(&mut self, index: &ExprIndex, usage: &Use) -> Result<Option<Tokens>> {
        let Expr::Range(range) = ungroup(&index.index) else { return Ok(None) };
        let (place, items) = (self.place(&index.expr, usage)?, self.temporary());
        let exclusive = matches!(usage, Use::Write | Use::ByMethod { writes: true, .. });
        let [start, end] = [&range.start, &range.end].map(|bound| {
            let bound = bound.as_deref().map(|bound| self.expr(bound)).transpose()?;
            Result::Ok(bound.map_or(
                quote!(::core::option::Option::None),
                |bound| quote!(::core::option::Option::Some(#bound)),
            ))
        });
        let (start, end, inclusive) =
            (start?, end?, matches!(range.limits, RangeLimits::Closed(_)));
        let arguments = quote!(#items, #start, #end, #inclusive);
        let traced = self.call_at(index.bracket_token.span.open(), "subslice", arguments);
        let builder = &self.builder;
        let (place, witness) = if exclusive {
            (quote!(#builder.writable(#place)), quote!(&mut #items.exclusive()[..]))
        } else {
            (place, quote!(&#items.shared()[..]))
        };
        let traced = self.typed_as(witness, traced);
        Ok(Some(quote!({ let #items = #place; #traced })))
    }

    pub(super) fn borrow(&mut self, reference: &ExprReference) -> Result<Tokens> {
        let exclusive = reference.mutability.is_some();
        let usage = if exclusive { &Use::Write } else { &Use::Read };
        if let Expr::Index(index) = ungroup(&reference.expr)
            && let Some(slice) = self.subslice(index, usage)?
        {
            return Ok(slice);
        }
        if let Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) =
            ungroup(&reference.expr)
        {
            let (value, held) = (self.expr(expr)?, self.temporary_at(expr.span()));
            let (builder, mutability) = (&self.builder, reference.mutability);
            let traced = self
                .typed_as(quote!(&#mutability *#held.value()), quote!(#builder.reborrow(#held)));
            return Ok(quote!({ let #held = #value; #traced }));
        }
        let (place, held, builder) =
            (self.place(&reference.expr, usage)?, self.temporary(), &self.builder);
        let witness = if exclusive { quote!(#held.exclusive()) } else { quote!(#held.shared()) };
        let traced = self.typed_as(witness, quote!(#builder.borrow(#held, #exclusive)));
        Ok(quote!({ let #held = #place; #traced }))
    }

    pub(super) fn assign(&mut self, assign: &ExprAssign) -> Result<Tokens> {
        let (value, held) = (self.expr(&assign.right)?, self.temporary());
        let mut stores = Tokens::new();
        let pattern = self.assignee(&assign.left, &mut stores)?;
        let bindings = self.scoped(|this| this.bind(&syn::parse_quote!(#pattern), &held, None))?;
        let builder = &self.builder;
        Ok(quote!({ let #held = #value; #bindings #stores #builder.unit() }))
    }

    /// The left side of `=` as a pattern, with a fresh name for each place and a store from it.
    fn assignee(&mut self, expr: &Expr, stores: &mut Tokens) -> Result<Tokens> {
        let mut parts = |exprs: &mut dyn Iterator<Item = &Expr>| {
            exprs.map(|part| self.assignee(part, stores)).collect::<Result<Vec<_>>>()
        };
        Ok(match ungroup(expr) {
            Expr::Infer(_) | Expr::Range(_) => quote!(#expr),
            Expr::Tuple(tuple) => {
                let parts = parts(&mut tuple.elems.iter())?;
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = parts(&mut array.elems.iter())?;
                quote!([#(#parts),*])
            }
            Expr::Call(call) => {
                let (path, parts) = (&call.func, parts(&mut call.args.iter())?);
                quote!(#path(#(#parts),*))
            }
            Expr::Struct(record) => {
                let parts = parts(&mut record.fields.iter().map(|field| &field.expr))?;
                let (path, members) =
                    (&record.path, record.fields.iter().map(|field| &field.member));
                quote!(#path { #(#members: #parts,)* .. })
            }
            path if self.captured(path).is_some() => {
                return unsupported(path, "assigning to a captured variable");
            }
            _ => {
                let (place, value, builder) =
                    (self.place(expr, &Use::Write)?, self.temporary(), &self.builder);
                let coerced = self.coerced(&value);
                stores.extend(quote!(#builder.assign(#builder.writable(#place), #coerced);));
                quote!(#value)
            }
        })
    }
}
