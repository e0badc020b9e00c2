//! The variables that code uses and does not declare. As in a closure of Rust 2021, a field of one counts on its own.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::quote;
use syn::{Expr, Member, Result, parse_quote};

use super::place::Use;
use super::{Kind, Lowering, names_a_constant, self_name, ungroup};

#[derive(Clone)]
pub struct Capture {
    pub variable: Ident,
    pub fields: Vec<Member>,
    /// Whether it has `eval` called on it, and so may be an operator.
    pub is_evaluated: bool,
    /// What the traced copy calls it.
    pub name: Ident,
}

impl Capture {
    /// Its use, which fails to compile if an item in the body hides the variable.
    pub(super) fn used(&self) -> Tokens {
        let Self { variable, name, .. } = self;
        if variable == "self" { quote!(#name) } else { quote!({ let () = #variable; #name }) }
    }

    /// The fields that lead to it from another.
    fn within(&self, other: &Self) -> Option<&[Member]> {
        self.fields.strip_prefix(&other.fields[..]).filter(|_| self.variable == other.variable)
    }
}

impl Lowering {
    /// Those used so far, but for parts of others.
    pub fn captures(&self) -> Vec<Capture> {
        let is_part = |it: &Capture| {
            self.captures
                .iter()
                .any(|other| it.within(other).is_some_and(|fields| !fields.is_empty()))
        };
        self.captures.iter().filter(|capture| !is_part(capture)).cloned().collect()
    }

    /// Statements that bind them all, given `list`, which holds the `captures` as nested pairs.
    pub fn bind_captures(&mut self, list: &Ident) -> Result<Tokens> {
        let wholes = self.captures();
        let pattern =
            wholes.iter().fold(quote!(()), |rest, Capture { name, .. }| quote!((#name, #rest)));
        let mut statements = self.bind(&parse_quote!(#pattern), list, None)?;
        let variables = self
            .captures
            .iter()
            .map(|capture| &capture.variable)
            .filter(|variable| *variable != "self");
        statements.extend(quote!(#(let #variables = ();)*));
        for capture in self.captures.clone() {
            for (Capture { name: whole, .. }, fields) in
                wholes.iter().filter_map(|it| Some((it, capture.within(it)?)))
            {
                self.locals.push((whole.clone(), Kind::Fixed));
                let (name, place) =
                    (&capture.name, self.place(&parse_quote!(#whole #(.#fields)*), &Use::Read)?);
                statements.extend(quote!(let #name = #place;));
            }
        }
        Ok(statements)
    }

    pub(super) fn note_evaluated(&mut self, receiver: &Expr) {
        if let Some(capture) = self.captured(receiver) {
            capture.is_evaluated = true;
        }
    }

    /// The capture that an expression names, if it is a free variable or a field of one.
    pub(super) fn captured(&mut self, mut expr: &Expr) -> Option<&mut Capture> {
        let mut fields = Vec::new();
        while let Expr::Field(field) = ungroup(expr) {
            fields.insert(0, field.member.clone());
            expr = &field.base;
        }
        let Expr::Path(syn::ExprPath { path, qself: None, .. }) = ungroup(expr) else {
            return None;
        };
        let variable = path.get_ident().filter(|name| !names_a_constant(name))?.clone();
        if self.kind_of(&if variable == "self" { self_name() } else { variable.clone() }).is_some()
        {
            return None;
        }
        let known =
            self.captures.iter().position(|it| it.variable == variable && it.fields == fields);
        let position = known.unwrap_or_else(|| {
            let name = self.temporary_at(variable.span());
            self.captures.push(Capture { variable, fields, is_evaluated: false, name });
            self.captures.len() - 1
        });
        Some(&mut self.captures[position])
    }
}
