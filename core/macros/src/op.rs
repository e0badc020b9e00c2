//! `op!`.

use proc_macro2::{Span, TokenStream as Tokens, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Error, Expr, ExprClosure, Lifetime, Member, Result};

use crate::lower::{
    Capture, Lowering, Root, TRACE_LINTS, hygienic, renamed, self_name, signature_of,
};

pub fn expand(root: Root, input: Tokens) -> Result<Tokens> {
    operator(root, &syn::parse2(input)?)
}

fn operator(root: Root, expr: &Expr) -> Result<Tokens> {
    match expr {
        Expr::Closure(closure) => lambda(root, closure),
        Expr::Group(group) => operator(root, &group.expr),
        Expr::Path(path) => {
            let lowering = Lowering::new(root, None, path)?;
            let (items, trace, lints) =
                (lowering.items_for(path), lowering.trace_of(path), TRACE_LINTS.parse::<Tokens>()?);
            // `const` refuses a local variable that hides a device function of the same name.
            Ok(
                quote!(#root::__private::DeviceFn { host: const { #path }, #lints trace: { use #root::__private::tracing::*; #items #trace } }),
            )
        }
        _ => Err(Error::new_spanned(
            expr,
            "`op!` takes a closure, or the name of a `#[device]` function",
        )),
    }
}

fn lambda(root: Root, closure: &ExprClosure) -> Result<Tokens> {
    let (parameters, types, result) = signature_of(closure)?;
    let [builder, captures, arguments, signature] =
        ["builder", "captures", "arguments", "signature"].map(hygienic);
    let mut lowering = Lowering::new(root, None, &closure.body)?;
    lowering.may_capture = true;
    let trace = lowering
        .function(&parameters, &arguments, &result, |lowering| lowering.expr(&closure.body))?;
    let (captured, bind_captures, preamble) =
        (lowering.captures(), lowering.bind_captures(&captures)?, lowering.preamble());

    // Captures travel as a list of nested pairs, `(a, (b, ()))`.
    let (mut values, mut names, mut holders) = (quote!(()), quote!(()), Tokens::new());
    for (position, capture) in captured.iter().enumerate() {
        let variable =
            if capture.variable == "self" { self_name() } else { capture.variable.clone() };
        let (value, name) = (
            value_of(root, capture, closure),
            if capture.fields.is_empty() { &variable } else { &capture.name },
        );
        (values, names) = (quote!((#value, #values)), quote!((#name, #names)));
        let same = |other: &&Capture| other.variable == capture.variable;
        if !capture.fields.is_empty() && !captured[..position].iter().any(|it| same(&it)) {
            let holder = holder(&Vec::from_iter(captured.iter().filter(same)), 0);
            holders.extend(quote!(let #variable = #holder;));
        }
    }
    let (patterns, lints): (_, Tokens) =
        (parameters.iter().map(|parameter| &parameter.pattern), TRACE_LINTS.parse()?);
    // The host's copy is no closure over `self`, so it too has another name for it.
    let starts_path = |next: Option<&TokenTree>| matches!(next, Some(TokenTree::Punct(punct)) if punct.as_char() == ':');
    let body = renamed(closure.body.to_token_stream(), &|word, next| {
        (word == "self" && !starts_path(next)).then(self_name)
    });
    let body = if holders.is_empty() { body } else { quote!({ #holders #body }) };
    let operator = Lifetime::new("'operator", Span::mixed_site());
    Ok(quote!(#operator: {
        #[allow(unused_imports, clippy::wildcard_imports)]
        use #root::__private::capturing::*;
        let #signature = #root::__private::Signature::<(#(#types,)*), #result>::UNKNOWN;
        if false {
            break #operator #signature.reveal();
        }
        #signature.lambda(
            #values,
            // A captured vector is a slice in the body, where `&vector` is still the natural spelling.
            #[allow(clippy::needless_borrow)]
            #[inline(always)] |#names, (#(#patterns,)*)| #body,
            #lints |#builder, #captures, #arguments| { #preamble #bind_captures #trace },
        )
    }))
}

/// An operator is moved or borrowed as Rust would have it. Anything else is copied, or borrowed as a slice.
fn value_of(
    root: Root,
    Capture { variable, fields, is_evaluated, .. }: &Capture,
    closure: &ExprClosure,
) -> Tokens {
    let place = quote!(#variable #(.#fields)*);
    let borrowed = quote_spanned!(variable.span()=> #root::__private::Variable(&#place));
    match (is_evaluated, closure.capture.is_some() && fields.is_empty()) {
        (false, _) => quote_spanned!(variable.span()=> #borrowed.capture()),
        (true, false) => {
            quote!(#borrowed.as_element().or_operator(#root::__private::Borrowed(&#place)))
        }
        (true, true) => quote!(#borrowed.as_element().or_operator(#place)),
    }
}

/// What stands for a variable on the host: a value with just the fields that are captured. All of them lead through
/// the same first `depth` fields.
fn holder(captures: &[&Capture], depth: usize) -> Tokens {
    let mut members = Vec::new();
    for capture in captures {
        let Some(member) = capture.fields.get(depth) else { return capture.name.to_token_stream() };
        members.extend((!members.contains(member)).then(|| member.clone()));
    }
    let value = |member: &Member| {
        let within =
            Vec::from_iter(captures.iter().copied().filter(|it| it.fields[depth] == *member));
        if within.is_empty() { quote!(()) } else { holder(&within, depth + 1) }
    };
    let last_position = members
        .iter()
        .filter_map(|it| if let Member::Unnamed(it) = it { Some(it.index as usize) } else { None })
        .max();
    if let Some(last) = last_position {
        let values = (0..=last).map(|position| value(&position.into()));
        return quote!((#(#values,)*));
    }
    let (types, values) = (
        Vec::from_iter((0..members.len()).map(|it| format_ident!("T{it}"))),
        members.iter().map(value),
    );
    let [name, lints] = [quote!(__Fields), TRACE_LINTS.parse().expect("it is an attribute")];
    quote!({ #lints struct #name<#(#types),*> { #(#members: #types),* } #name { #(#members: #values),* } })
}
