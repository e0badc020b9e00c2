//! Closures. One is never a value: the lowering knows each name that is a closure, which can only be called or passed on.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprCall, ExprClosure, Pat, Result, ReturnType, parse_quote};

use super::{
    Kind, Lowering, Parameter, last_name, names_a_constant, self_name, ungroup, unsupported,
};

/// The arguments of a call.
pub struct Arguments {
    /// Evaluate them.
    pub statements: Tokens,
    /// Their real values, for a witness.
    pub real: Vec<Tokens>,
    /// The variable of their tuple, which `statements` declare with no type yet.
    pub tuple: Ident,
    /// Gives that its type, and the closures in it theirs, once the callee has said what it takes.
    pub typing: Tokens,
    /// Records the closures' bodies, and then is the tuple.
    pub traced: Tokens,
}

/// A closure, in the parts that come at different times.
pub struct Literal {
    pub declaration: Tokens,
    /// A real closure of the same signature.
    pub stand_in: Tokens,
    pub body: Tokens,
}

/// The parameters of a closure, their types and its result's, each `_` where it is not written.
pub fn signature_of(closure: &ExprClosure) -> Result<(Vec<Parameter>, Vec<Tokens>, Tokens)> {
    if closure.asyncness.is_some() {
        return unsupported(closure.asyncness, "an `async` closure");
    }
    let parameters = closure.inputs.iter().map(|parameter| match parameter {
        Pat::Type(syn::PatType { pat, ty, .. }) => (&**pat, quote!(#ty)),
        _ => (parameter, quote!(_)),
    });
    let (parameters, types) = parameters
        .map(|(it, ty)| (Parameter { pattern: it.clone(), is_closure: false }, ty))
        .unzip();
    Ok((
        parameters,
        types,
        if let ReturnType::Type(_, ty) = &closure.output { quote!(#ty) } else { quote!(_) },
    ))
}

impl Lowering {
    pub(super) fn closure_named<'e>(&self, expr: &'e Expr) -> Option<&'e Ident> {
        let Expr::Path(path) = ungroup(expr) else { return None };
        path.path.get_ident().filter(|name| self.kind_of(name) == Some(Kind::Closure))
    }

    /// With an `arity`, the last of them may be a function's path, which stands for a closure that calls it.
    pub(super) fn arguments<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        arity: Option<usize>,
    ) -> Result<Arguments> {
        let (tuple, builder, support) =
            (self.temporary(), self.builder.clone(), self.support.clone());
        let (mut statements, mut bodies) =
            (quote!(let #tuple = #support::Sym::UNKNOWN;), Tokens::new());
        let (mut names, mut real, mut typed, mut exprs) =
            (Vec::new(), Vec::new(), Vec::new(), exprs.into_iter().peekable());
        while let Some(expr) = exprs.next() {
            let wrapped = arity
                .filter(|_| exprs.peek().is_none())
                .and_then(|arity| self.wrapped(expr, arity));
            let (expr, name) = (wrapped.as_ref().unwrap_or(expr), self.temporary_at(expr.span()));
            let (borrow, target) = match ungroup(expr) {
                Expr::Reference(syn::ExprReference { mutability, expr, .. }) => {
                    (quote!(&#mutability), ungroup(expr))
                }
                other => (quote!(), other),
            };
            if let Expr::Closure(closure) = target {
                let (Literal { declaration, stand_in, body }, position) =
                    (self.closure(&name, closure)?, syn::Index::from(names.len()));
                statements.extend(quote!(#declaration let #name = #builder.closure::<()>();));
                bodies.extend(body);
                real.push(quote!(#tuple.value().#position));
                typed.push(quote!(#borrow #stand_in));
            } else {
                let (value, borrow) = match self.closure_named(target) {
                    Some(known) => (quote!(#known), Some(borrow)),
                    None => (self.expr(expr)?.tokens, None),
                };
                statements.extend(quote!(let #name = #value;));
                typed.push(real.push_mut(quote!(#borrow #name.value())).clone());
            }
            names.push(name);
        }
        let traced = quote!({ #bodies #builder.arguments(#tuple, &[#(#names.erase()),*]) });
        Ok(Arguments { statements, real, typing: quote!(#tuple.is((#(#typed,)*));), tuple, traced })
    }

    pub(super) fn closure(&mut self, handle: &Ident, closure: &ExprClosure) -> Result<Literal> {
        let (_, types, result) = signature_of(closure)?;
        let (signature, arguments) = (self.temporary(), self.temporary());
        let names = Vec::from_iter(types.iter().map(|_| self.temporary()));
        let ((declaration, body), builder, support) =
            (self.closure_body(closure, &arguments)?, &self.builder, &self.support);
        Ok(Literal {
            declaration: quote!(#declaration let #signature = #support::Closure::<(#(#types,)*), #result>::UNKNOWN;),
            stand_in: quote_spanned!(closure.span()=> move |#(#names: #types),*| { loop {} #signature.stand_in((#(#names,)*)) }),
            body: quote! {
                let #arguments = #builder.begin_closure(#handle, #signature);
                #builder.end_closure(#handle, #signature, #body);
            },
        })
    }

    /// `(|x| ..)(x)`: what must come where the closure is made, and the call.
    pub(super) fn call_at_once(
        &mut self,
        closure: &ExprClosure,
        call: &ExprCall,
    ) -> Result<(Tokens, Tokens)> {
        let ((_, types, _), arguments) = (signature_of(closure)?, self.temporary());
        let tuple = if call.args.is_empty() {
            self.unit().tokens
        } else {
            self.positional(&call.args, |it| quote!((#(#it,)*)))?
        };
        let ((declaration, body), support) =
            (self.closure_body(closure, &arguments)?, &self.support);
        Ok((declaration, quote!({ let #arguments: #support::Sym<(#(#types,)*)> = #tuple; #body })))
    }

    /// Statements that capture the `mut` variables that it uses, as core's `Builder::enclose` explains, and its body.
    fn closure_body(
        &mut self,
        closure: &ExprClosure,
        arguments: &Ident,
    ) -> Result<(Tokens, Tokens)> {
        let ((parameters, _, result), first_use) = (signature_of(closure)?, self.uses.len());
        let targets = std::mem::take(&mut self.targets);
        let body = self.scoped(|this| {
            this.function(&parameters, arguments, &result, |this| this.expr(&closure.body))
        })?;
        self.targets = targets;

        // Uses of its own variables must not pass for those of later ones.
        let mut uses = self.uses.split_off(first_use);
        uses.retain(|&(at, _)| self.locals.get(at).is_some_and(|(_, kind)| *kind == Kind::Mutable));
        uses.sort_by_key(|&(at, _)| at);
        uses.dedup_by_key(|&mut (at, _)| at);
        self.uses.extend(uses.clone());
        // Each copy of such a closure would have a variable of its own.
        if let Some(((_, name), keyword)) = uses.first().zip(closure.capture) {
            let name = if *name == self_name() { "self".into() } else { name.to_string() };
            let message = format!(
                "a `move` closure in device code cannot take the `mut` variable `{name}`; leave `move` out"
            );
            return Err(Error::new_spanned(keyword, message));
        }
        let (names, result) =
            (Vec::from_iter(uses.into_iter().map(|(_, name)| name)), self.temporary());
        let (held, builder) =
            (Vec::from_iter(names.iter().map(|_| self.temporary())), &self.builder);
        let declaration = quote!(#(let #held = #builder.enclose(#names, #names.copies());)*);
        Ok((
            declaration,
            quote!({ #(let #names = #held.own;)* let #result = #body; #(#builder.disclose(#held);)* #result }),
        ))
    }

    /// In an `op!`, a name of one word is a captured variable, since the method may be the user's own.
    fn wrapped(&mut self, expr: &Expr, arity: usize) -> Option<Expr> {
        let Expr::Path(path) = ungroup(expr) else { return None };
        let is_function = match path.path.get_ident() {
            Some(name) => {
                name == "Some"
                    || !self.may_capture
                        && self.kind_of(name).is_none()
                        && !names_a_constant(name)
                        && name != "self"
            }
            None => !names_a_constant(last_name(&path.path)),
        };
        let names = Vec::from_iter((0..arity).map(|_| self.temporary()));
        is_function.then(|| parse_quote!(|#(#names),*| #path(#(#names),*)))
    }
}
