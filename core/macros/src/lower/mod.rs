//! Turns a body of Rust into a second one that records it as IR.
//!
//! Each value of type `T` becomes a `Sym<T>`, and each operation a call to the `Builder`. Where a
//! result's type is Rust's to infer, the call sits beside a *witness*: the real operation, on the
//! real types, in a branch that never runs.

mod builtin;
mod call;
mod capture;
mod closure;
mod expr;
mod flow;
mod iteration;
mod macros;
mod method;
mod pattern;
mod pipeline;
mod place;

use std::collections::BTreeSet;

pub use builtin::{PRIMITIVES, operator_trait};
pub use call::trace_name;
pub use capture::Capture;
pub use closure::signature_of;
pub use method::method_trace_name;
use proc_macro2::{Group, Ident, Span, TokenStream as Tokens, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Block, Error, Expr, Local, Member, Pat, Path, Result, Stmt};

/// The path of the crate that the expansion refers to.
pub type Root<'a> = &'a Tokens;

/// The host's copy of the code gets every warning, so the traced copy gets none.
pub const TRACE_LINTS: &str = "#[allow(unused, non_snake_case, non_camel_case_types, non_upper_case_globals, non_local_definitions, irrefutable_let_patterns, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]";

pub struct Lowering {
    /// The module of the items that the expansion uses.
    support: Tokens,
    builder: Ident,
    /// The free function whose body this is.
    function_name: Option<Ident>,
    pub may_capture: bool,
    locals: Vec<(Ident, Kind)>,
    /// Each use of one of them so far, with its position there.
    uses: Vec<(usize, Ident)>,
    captures: Vec<Capture>,
    /// The names of the methods that are called.
    methods: BTreeSet<String>,
    /// Iterators that are lowered already, under the names that a `for` knows them by.
    iterators: Vec<(Ident, iteration::Iterator)>,
    /// The same for the closures of their adaptors, and the statements that must precede their loop.
    stages: Vec<(Ident, syn::ExprClosure)>,
    hoisted: Tokens,
    targets: Vec<flow::Target>,
    temporaries: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Fixed,
    Mutable,
    Closure,
}

pub struct Parameter {
    pub pattern: Pat,
    pub is_closure: bool,
}

/// An expression of type `Sym<T>`.
pub struct Lowered {
    tokens: Tokens,
    /// It never finishes, so nothing in it decides `T`.
    diverges: bool,
}

impl From<Tokens> for Lowered {
    fn from(tokens: Tokens) -> Self {
        Self { tokens, diverges: false }
    }
}

impl ToTokens for Lowered {
    fn to_tokens(&self, tokens: &mut Tokens) {
        self.tokens.to_tokens(tokens);
    }
}

/// A name that cannot meet any of the user's.
pub fn hygienic(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn unsupported<T>(at: impl ToTokens, what: &str) -> Result<T> {
    Err(Error::new_spanned(
        at,
        format!("{what} is not supported in device code; impel's docs/operators.md lists what is"),
    ))
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Replaces each word for which `new` gives another. That is also shown the next token.
pub fn renamed(
    tokens: Tokens,
    new: &dyn Fn(&Ident, Option<&TokenTree>) -> Option<Ident>,
) -> Tokens {
    let tokens = Vec::from_iter(tokens);
    let rename = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            let mut rebuilt = Group::new(group.delimiter(), renamed(group.stream(), new));
            rebuilt.set_span(group.span());
            rebuilt.into()
        }
        TokenTree::Ident(word) if let Some(other) = new(word, tokens.get(at + 1)) => other.into(),
        _ => token.clone(),
    };
    tokens.iter().enumerate().map(rename).collect()
}

/// What `self` is called in the traced copy, where it is an ordinary parameter.
pub fn self_name() -> Ident {
    hygienic("traced_self")
}

/// Looks through parentheses, and the invisible brackets round a fragment from `macro_rules!`.
fn ungroup(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(syn::ExprGroup { expr, .. }) | Expr::Paren(syn::ExprParen { expr, .. }) => {
            ungroup(expr)
        }
        _ => expr,
    }
}

pub fn last_name(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// By Rust's convention, which is all that a macro has to go on. A wrong guess fails to compile.
fn names_a_constant(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

impl Lowering {
    pub fn new(root: Root, function_name: Option<&Ident>, body: impl ToTokens) -> Result<Self> {
        refuse_conditions(body.into_token_stream())?;
        Ok(Self {
            function_name: function_name.cloned(),
            support: quote!(#root::__private),
            builder: hygienic("builder"),
            may_capture: false,
            locals: Vec::new(),
            uses: Vec::new(),
            captures: Vec::new(),
            stages: Vec::new(),
            hoisted: Tokens::new(),
            methods: BTreeSet::new(),
            iterators: Vec::new(),
            targets: Vec::new(),
            temporaries: 0,
        })
    }

    /// A body whose parameters are the fields of the tuple `arguments`.
    pub fn function(
        &mut self,
        parameters: &[Parameter],
        arguments: &Ident,
        result: &Tokens,
        body: impl FnOnce(&mut Self) -> Result<Lowered>,
    ) -> Result<Tokens> {
        let mut bindings = Tokens::new();
        for (position, Parameter { pattern, is_closure }) in parameters.iter().enumerate() {
            let (value, field, builder) =
                (self.temporary(), syn::Index::from(position), &self.builder);
            let traced = self.typed_as(
                quote!(#arguments.value().#field),
                quote!(#builder.argument(#arguments, #position)),
            );
            bindings.extend(quote!(let #value = #traced;));
            bindings.extend(match pattern {
                Pat::Ident(syn::PatIdent { ident, .. }) if *is_closure => {
                    self.locals.push((ident.clone(), Kind::Closure));
                    quote!(let #ident = #value;)
                }
                _ => self.bind(pattern, &value, None)?,
            });
        }
        let body = body(self)?;
        let (builder, exit) = (&self.builder, hygienic("function"));
        Ok(quote!({
            let #exit = #builder.begin_block::<#result>();
            #bindings
            #builder.end_block(#exit, #body)
        }))
    }

    pub fn block(&mut self, block: &Block) -> Result<Lowered> {
        self.scoped(|this| {
            let (mut statements, mut diverges) = (Tokens::new(), false);
            for (position, statement) in block.stmts.iter().enumerate() {
                let (lowered, semicolon) = match statement {
                    Stmt::Local(local) => {
                        statements.extend(this.local(local)?);
                        continue;
                    }
                    Stmt::Item(item @ (syn::Item::Const(_) | syn::Item::Use(_))) => {
                        statements.extend(item.to_token_stream());
                        continue;
                    }
                    Stmt::Item(item) => {
                        return unsupported(item, "an item other than `const` or `use`");
                    }
                    Stmt::Expr(Expr::Verbatim(nothing), _) if nothing.is_empty() => continue,
                    Stmt::Expr(expr, semicolon) => (this.expr(expr)?, semicolon),
                    Stmt::Macro(call) => (this.macro_call(&call.mac)?, &call.semi_token),
                };
                if semicolon.is_none() && position + 1 == block.stmts.len() {
                    return Ok(Lowered { tokens: quote!({ #statements #lowered }), ..lowered });
                }
                diverges |= lowered.diverges;
                statements.extend(this.discard(&lowered));
            }
            let builder = &this.builder;
            Ok(if diverges {
                this.never(statements)
            } else {
                quote!({ #statements #builder.unit() }).into()
            })
        })
    }

    fn local(&mut self, local: &Local) -> Result<Tokens> {
        let (value, builder, support) =
            (self.temporary(), self.builder.clone(), self.support.clone());
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, typed.ty.to_token_stream()),
            pattern => (pattern, quote!(_)),
        };
        let Some(init) = &local.init else {
            let Pat::Ident(syn::PatIdent { ident, .. }) = pattern else {
                return unsupported(pattern, "a pattern with no value");
            };
            self.locals.push((ident.clone(), Kind::Mutable));
            return Ok(quote!(let #ident: #support::Sym<#ty> = #builder.unassigned();));
        };
        if let (Pat::Ident(syn::PatIdent { ident, .. }), Expr::Closure(closure)) =
            (&local.pat, ungroup(&init.expr))
        {
            let closure::Literal { declaration, stand_in, body } = self.closure(&value, closure)?;
            self.locals.push((ident.clone(), Kind::Closure));
            return Ok(quote! {
                #declaration
                let #value = #builder.closure();
                if false { loop {} #value.is(#stand_in); }
                #body
                let #ident = #value;
            });
        }
        let initial = self.expr(&init.expr)?;
        let coerced = self.coerced(&value);
        let declaration = match &local.pat {
            Pat::Type(_)
                if matches!(
                    ungroup(&init.expr),
                    Expr::Path(_) | Expr::Field(_) | Expr::Index(_)
                ) =>
            {
                quote!(let #value = #initial; let #value: #support::Sym<#ty> = #coerced;)
            }
            _ => quote!(let #value: #support::Sym<#ty> = #initial;),
        };
        let Some((_, otherwise)) = &init.diverge else {
            let bindings = self.bind(pattern, &value, None)?;
            return Ok(quote!(#declaration #bindings));
        };
        // Tested first with its names out of scope, since `otherwise` may use those that they hide.
        let (matched, mismatch) = (self.temporary(), self.temporary());
        let attempt = self.attempt(pattern, &value, &mismatch, |_| {
            Ok(quote!(#builder.leave(#matched, #builder.unit());))
        })?;
        let otherwise = self.expr(otherwise).map(|otherwise| self.discard(&otherwise))?;
        let bindings = self.bind(pattern, &value, None)?;
        Ok(quote! {
            #declaration
            let #matched = #builder.begin_block();
            #attempt
            #otherwise
            #builder.end_block(#matched, #builder.unit());
            #bindings
        })
    }

    fn unit(&self) -> Lowered {
        let builder = &self.builder;
        quote!(#builder.unit()).into()
    }

    /// A statement that evaluates an expression for its effects.
    fn discard(&self, lowered: &Lowered) -> Tokens {
        let support = &self.support;
        let ty = if lowered.diverges { quote!(()) } else { quote!(_) };
        quote!(let _: #support::Sym<#ty> = #lowered;)
    }

    /// Statements that never finish, as an expression of whatever type is wanted.
    fn never(&self, statements: Tokens) -> Lowered {
        let builder = &self.builder;
        Lowered { tokens: quote!({ #statements #builder.unassigned() }), diverges: true }
    }

    /// A call to the builder whose fault, or whose error when it is compiled, points to the user's token `at`.
    fn call_at(&self, at: Span, method: &str, arguments: Tokens) -> Tokens {
        let (builder, method) = (&self.builder, Ident::new(method, at));
        quote_spanned!(at=> #builder.#method(#arguments))
    }

    /// `traced`, with the type of the real expression `witness`. The borrow checker skips what follows an endless loop.
    fn typed_as(&self, witness: Tokens, traced: Tokens) -> Tokens {
        let support = &self.support;
        quote!(if false { loop {} #support::Sym::witness(#witness) } else { #traced })
    }

    fn kind_of(&self, name: &Ident) -> Option<Kind> {
        self.locals.iter().rfind(|(local, _)| local == name).map(|&(_, kind)| kind)
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let lowered = lower(self);
        self.locals.truncate(outer);
        lowered
    }

    fn temporary(&mut self) -> Ident {
        self.temporary_at(Span::mixed_site())
    }

    /// An error about the temporary points to `at`, which it would not if the name were hygienic.
    fn temporary_at(&mut self, at: Span) -> Ident {
        self.temporaries += 1;
        Ident::new(&format!("__impel_temporary_{}", self.temporaries), at)
    }
}

/// The traced copy would ignore `#[cfg]`, and so mean something else.
fn refuse_conditions(tokens: Tokens) -> Result<()> {
    let mut after_hash = false;
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            let first = group.stream().into_iter().next().map(|first| first.to_string());
            if after_hash && matches!(first.as_deref(), Some("cfg" | "cfg_attr")) {
                return unsupported(group, "`#[cfg]` inside a body");
            }
            refuse_conditions(group.stream())?;
        }
        after_hash = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '#');
    }
    Ok(())
}
