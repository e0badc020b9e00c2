//! Patterns: tests on a value, and bindings of its parts.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Pat, PatIdent, Path, RangeLimits, Result, Token};

use super::{Kind, Lowering, last_name, member_name, names_a_constant, unsupported};

/// A part of a value, and the pattern that it must match.
struct Part<'p> {
    member: Tokens,
    name: Ident,
    pattern: &'p Pat,
}

/// Whether the pattern has alternatives that are more than plain constants and ranges.
fn has_open_alternatives(pattern: &Pat) -> bool {
    let is_constant = |case: &Pat| match case {
        Pat::Ident(name) => names_a_constant(&name.ident),
        _ => matches!(case, Pat::Lit(_) | Pat::Path(_) | Pat::Range(_)),
    };
    match pattern {
        Pat::Or(alternatives) => !alternatives.cases.iter().all(is_constant),
        Pat::Ident(name) => name.subpat.iter().any(|(_, inner)| has_open_alternatives(inner)),
        Pat::Paren(syn::PatParen { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
            has_open_alternatives(pat)
        }
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
        | Pat::Slice(syn::PatSlice { elems, .. }) => elems.iter().any(has_open_alternatives),
        Pat::Struct(record) => record.fields.iter().any(|field| has_open_alternatives(&field.pat)),
        _ => false,
    }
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
            // A slice has no value to read, so the `&` moves on to its items.
            Pat::Reference(syn::PatReference { pat, .. }) if let Pat::Slice(slice) = &**pat => {
                let items = slice.elems.iter().map(|item| {
                    if let Pat::Rest(_) = item { quote!(..) } else { quote!(&(#item)) }
                });
                self.bind(&syn::parse_quote!([#(#items),*]), value, mismatch)
            }
            Pat::Reference(reference) => {
                let (target, builder) = (self.temporary(), self.builder.clone());
                let bindings = self.bind(&reference.pat, &target, mismatch)?;
                Ok(quote!(let #target = #builder.read(#builder.deref(#value)); #bindings))
            }
            Pat::Ident(name) if names_a_constant(&name.ident) => {
                let name = &name.ident;
                Ok(self.require(value, quote!(Eq), quote!(const { #name }), mismatch))
            }
            Pat::Ident(name) => self.bind_name(name, value, mismatch),
            Pat::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(text), .. }) => {
                let bytes = text.value();
                self.bind(&syn::parse_quote!([#(#bytes),*]), value, mismatch)
            }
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
            // When a guard fails, Rust tries it again on the next alternative that matches.
            Pat::Guard(guarded) if let Pat::Or(alternatives) = &*guarded.pat => {
                let guard = |case: &Pat| {
                    Pat::Guard(syn::PatGuard { pat: Box::new(case.clone()), ..guarded.clone() })
                };
                self.bind_any(&alternatives.cases.iter().map(guard).collect(), value, mismatch)
            }
            Pat::Guard(guarded) => {
                if has_open_alternatives(&guarded.pat) {
                    return unsupported(
                        &guarded.pat,
                        "a guard on nested alternatives other than constants",
                    );
                }
                let (bindings, guard) =
                    (self.bind(&guarded.pat, value, mismatch)?, self.expr(&guarded.guard)?);
                let builder = &self.builder;
                Ok(quote!(#bindings #builder.leave_unless(#guard, #mismatch);))
            }
            Pat::Tuple(tuple) => {
                let (parts, holes) = self.positional_parts(&tuple.elems)?;
                self.bind_parts(None, quote!((#(#holes,)*)), &parts, value, mismatch)
            }
            Pat::TupleStruct(tuple) => {
                let ((parts, holes), path) = (self.positional_parts(&tuple.elems)?, &tuple.path);
                let (shape, check) =
                    (quote!(#path(#(#holes),*)), self.confirm_constructor(path, value));
                let bindings = self.bind_parts(Some(path), shape, &parts, value, mismatch)?;
                Ok(quote!(#bindings #check))
            }
            Pat::Slice(array) => {
                let (parts, holes) = self.positional_parts(&array.elems)?;
                let (len, at_least) = (parts.len(), parts.len() < holes.len());
                let check = self.check(quote!(has_len(#value, #len, #at_least)), mismatch);
                let bindings =
                    self.bind_parts(None, quote!([#(#holes),*]), &parts, value, mismatch)?;
                Ok(quote!(#check #bindings))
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
                let check = self.confirm_fields(path, value, members.clone());
                let bindings = self.bind_parts(
                    Some(path),
                    quote!(#path { #(#members: #names,)* .. }),
                    &parts,
                    value,
                    mismatch,
                )?;
                Ok(quote!(#bindings #check))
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
        self.locals.push((
            name.clone(),
            if binding.mutability.is_some() { Kind::Mutable } else { Kind::Fixed },
        ));
        Ok(quote!(#inner let #name = #value;))
    }

    /// A block that runs `then` with the pattern's names bound, if it matches.
    pub(super) fn attempt(
        &mut self,
        pattern: &Pat,
        value: &Ident,
        mismatch: &Ident,
        then: impl FnOnce(&mut Self) -> Result<Tokens>,
    ) -> Result<Tokens> {
        let (bindings, then) = self
            .scoped(|this| Result::Ok((this.bind(pattern, value, Some(mismatch))?, then(this)?)))?;
        let builder = &self.builder;
        Ok(quote!({
            let #mismatch = #builder.begin_block();
            #bindings
            #then
            #builder.end_block(#mismatch, #builder.unit());
        }))
    }

    /// Leaves `mismatch` unless `value` stands in the relation `op` to a constant.
    fn require(
        &self,
        value: &Ident,
        op: Tokens,
        constant: Tokens,
        mismatch: Option<&Ident>,
    ) -> Tokens {
        let support = &self.support;
        self.check(quote!(test(#support::BinOp::#op, #value, #constant)), mismatch)
    }

    /// Leaves `mismatch` unless this call to the builder gives true.
    fn check(&self, call: Tokens, mismatch: Option<&Ident>) -> Tokens {
        let builder = &self.builder;
        mismatch.map_or_else(
            Tokens::new,
            |mismatch| quote!(#builder.leave_unless(#builder.#call, #mismatch);),
        )
    }

    /// Every alternative binds the same names, and assigns them to variables that outlive it.
    fn bind_any(
        &mut self,
        cases: &Punctuated<Pat, Token![|]>,
        value: &Ident,
        mismatch: Option<&Ident>,
    ) -> Result<Tokens> {
        let (builder, matched, outer) = (self.builder.clone(), self.temporary(), self.locals.len());
        let (mut attempts, mut names, mut holders) = (Tokens::new(), Vec::new(), Vec::new());
        let mut locals = Vec::new();
        for case in cases {
            let next = self.temporary();
            attempts.extend(self.attempt(case, value, &next, |this| {
                if names.is_empty() {
                    locals = this.locals[outer..].to_vec();
                    names = Vec::from_iter(locals.iter().map(|(name, _)| name.clone()));
                    holders = Vec::from_iter(names.iter().map(|_| this.temporary()));
                }
                Ok(quote!(#(#builder.assign(#holders, #names);)* #builder.leave(#matched, #builder.unit());))
            })?);
        }
        self.locals.extend(locals);
        let give_up = mismatch.map(|mismatch| quote!(#builder.leave(#mismatch, #builder.unit());));
        Ok(quote! {
            #(let #holders = #builder.unassigned();)*
            let #matched = #builder.begin_block();
            #attempts
            #give_up
            #builder.end_block(#matched, #builder.unit());
            #(let #names = #holders;)*
        })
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

    /// `shape` is a real pattern one level deep, which is the witness of the parts' types. `path` is its struct or variant.
    fn bind_parts(
        &mut self,
        path: Option<&Path>,
        shape: Tokens,
        parts: &[Part],
        value: &Ident,
        mismatch: Option<&Ident>,
    ) -> Result<Tokens> {
        let (builder, support) = (&self.builder, &self.support);
        let (names, members): (Vec<_>, Vec<_>) =
            parts.iter().map(|part| (&part.name, &part.member)).unzip();
        let name = path.map_or(String::new(), |path| last_name(path).unraw().to_string());
        let test = path
            .and(mismatch)
            .map(|mismatch| quote!(#builder.require_variant(#value, #name, #mismatch);));
        let mut statements = quote! {
            #test
            let (#(#names,)*) = if false {
                loop {}
                let #shape = #value.value() else { loop {} };
                (#(#support::Sym::witness(#names),)*)
            } else {
                (#(#builder.destructure(#value, #name, #members),)*)
            };
        };
        for part in parts {
            statements.extend(self.bind(part.pattern, &part.name, mismatch)?);
        }
        Ok(statements)
    }
}
