//! Patterns: tests on a value, and bindings of its parts.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Pat, PatIdent, RangeLimits, Result, Token};

use super::{Lowering, member_name, names_a_constant, unsupported};

/// A part of a value, and the pattern that it must match.
struct Part<'p> {
    member: Tokens,
    name: Ident,
    pattern: &'p Pat,
}

impl Lowering {
    /// Statements that bind the pattern's names to the parts of `value`, or leave the block
    /// `mismatch`. Where there is no such block, the host's copy proves that the pattern matches.
    pub fn bind(
        &mut self,
        pattern: &Pat,
        value: &Ident,
        mismatch: Option<&Ident>,
    ) -> Result<Tokens> {
        let support = self.support.clone();
        match pattern {
            Pat::Wild(_) => Ok(Tokens::new()),
            Pat::Paren(inner) => self.bind(&inner.pat, value, mismatch),
            Pat::Ident(name) if names_a_constant(&name.ident) => {
                let name = &name.ident;
                Ok(self.require(value, quote!(Eq), quote!(const { #name }), mismatch))
            }
            Pat::Ident(name) => self.bind_name(name, value, mismatch),
            Pat::Lit(literal) => Ok(self.require(value, quote!(Eq), quote!(#literal), mismatch)),
            Pat::Path(path) => {
                Ok(self.require(value, quote!(Eq), quote!(const { #path }), mismatch))
            }
            Pat::Range(range) => {
                let below =
                    if let RangeLimits::Closed(_) = range.limits { quote!(Le) } else { quote!(Lt) };
                let start = range
                    .start
                    .as_ref()
                    .map(|start| self.require(value, quote!(Ge), quote!(#start), mismatch));
                let end = range
                    .end
                    .as_ref()
                    .map(|end| self.require(value, below, quote!(#end), mismatch));
                Ok(quote!(#start #end))
            }
            Pat::Or(alternatives) => self.bind_any(&alternatives.cases, value, mismatch),
            Pat::Guard(guarded) => {
                let (bindings, guard) =
                    (self.bind(&guarded.pat, value, mismatch)?, self.expr(&guarded.guard)?);
                let builder = &self.builder;
                Ok(quote!(#bindings #builder.leave_unless(#guard, #mismatch);))
            }
            Pat::Tuple(tuple) => {
                let (parts, holes) = self.positional_parts(&tuple.elems)?;
                self.bind_parts(quote!((#(#holes,)*)), &parts, value, mismatch)
            }
            Pat::TupleStruct(tuple) => {
                let ((parts, holes), path) = (self.positional_parts(&tuple.elems)?, &tuple.path);
                self.bind_parts(quote!(#path(#(#holes),*)), &parts, value, mismatch)
            }
            Pat::Slice(array) => {
                let (parts, holes) = self.positional_parts(&array.elems)?;
                self.bind_parts(quote!([#(#holes),*]), &parts, value, mismatch)
            }
            Pat::Struct(record) => {
                let mut parts = Vec::new();
                for field in &record.fields {
                    let name = member_name(&field.member);
                    parts.push(Part {
                        member: quote!(#support::Member::Named(#name)),
                        name: self.temporary(),
                        pattern: &field.pat,
                    });
                }
                let (path, members) =
                    (&record.path, record.fields.iter().map(|field| &field.member));
                let names = parts.iter().map(|part| &part.name);
                self.bind_parts(quote!(#path { #(#members: #names,)* .. }), &parts, value, mismatch)
            }
            _ => unsupported(pattern, "this pattern"),
        }
    }

    fn bind_name(
        &mut self,
        binding: &PatIdent,
        value: &Ident,
        mismatch: Option<&Ident>,
    ) -> Result<Tokens> {
        if binding.by_ref.is_some() {
            return unsupported(binding.by_ref, "`ref`");
        }
        let inner = binding
            .subpat
            .as_ref()
            .map(|(_, inner)| self.bind(inner, value, mismatch))
            .transpose()?;
        let (name, builder) = (&binding.ident, &self.builder);
        let value = if binding.mutability.is_some() {
            quote!(#builder.variable(#value))
        } else {
            quote!(#value)
        };
        self.locals.push(name.clone());
        Ok(quote!(#inner let #name = #value;))
    }

    /// Leaves `mismatch` unless `value` stands in the relation `op` to a constant.
    fn require(
        &mut self,
        value: &Ident,
        op: Tokens,
        constant: Tokens,
        mismatch: Option<&Ident>,
    ) -> Tokens {
        let (builder, support) = (&self.builder, &self.support);
        let holds = quote!(#builder.test(#support::BinOp::#op, #value, #constant));
        mismatch
            .map_or_else(Tokens::new, |mismatch| quote!(#builder.leave_unless(#holds, #mismatch);))
    }

    fn bind_any(
        &mut self,
        cases: &Punctuated<Pat, Token![|]>,
        value: &Ident,
        mismatch: Option<&Ident>,
    ) -> Result<Tokens> {
        let (builder, matched, outer) = (self.builder.clone(), self.temporary(), self.locals.len());
        let mut attempts = Tokens::new();
        for case in cases {
            let next = self.temporary();
            let tests = self.bind(case, value, Some(&next))?;
            if self.locals.len() > outer {
                return unsupported(case, "binding a name inside an alternative");
            }
            attempts.extend(quote! {
                let #next = #builder.begin_block();
                #tests
                #builder.leave(#matched, #builder.unit());
                #builder.end_block(#next, #builder.unit());
            });
        }
        let give_up = mismatch.map(|mismatch| quote!(#builder.leave(#mismatch, #builder.unit());));
        Ok(
            quote!(let #matched = #builder.begin_block(); #attempts #give_up #builder.end_block(#matched, #builder.unit());),
        )
    }

    /// The parts that a list of patterns names, and the list with a fresh name for each.
    fn positional_parts<'p>(
        &mut self,
        patterns: &'p Punctuated<Pat, Token![,]>,
    ) -> Result<(Vec<Part<'p>>, Vec<Tokens>)> {
        let (mut parts, mut holes, mut after_rest) = (Vec::new(), Vec::new(), false);
        for (position, pattern) in patterns.iter().enumerate() {
            if let Pat::Rest(_) = pattern {
                holes.push(quote!(..));
                after_rest = true;
                continue;
            }
            let (name, support, from_end) =
                (self.temporary(), &self.support, patterns.len() - 1 - position);
            let member =
                if after_rest { quote!(NthBack(#from_end)) } else { quote!(Nth(#position)) };
            holes.push(quote!(#name));
            parts.push(Part { member: quote!(#support::Member::#member), name, pattern });
        }
        Ok((parts, holes))
    }

    /// `shape` is a real pattern one level deep, which is the witness of the parts' types.
    fn bind_parts(
        &mut self,
        shape: Tokens,
        parts: &[Part],
        value: &Ident,
        mismatch: Option<&Ident>,
    ) -> Result<Tokens> {
        let (builder, support) = (&self.builder, &self.support);
        let (names, members): (Vec<_>, Vec<_>) =
            parts.iter().map(|part| (&part.name, &part.member)).unzip();
        let mut statements = quote! {
            let (#(#names,)*) = if false {
                let #shape = #value.value();
                (#(#support::Sym::witness(#names),)*)
            } else {
                (#(#builder.member(#value, #members),)*)
            };
        };
        for part in parts {
            statements.extend(self.bind(part.pattern, &part.name, mismatch)?);
        }
        Ok(statements)
    }
}
