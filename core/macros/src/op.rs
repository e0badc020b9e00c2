//! `op!`.

use proc_macro2::{Span, TokenStream as Tokens};
use quote::{quote, quote_spanned};
use syn::{Error, Expr, ExprClosure, Lifetime, Pat, Result, ReturnType};

use crate::lower::{Lowering, Root, TRACE_LINTS, hygienic, unsupported};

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
                quote!(#root::__private::DeviceFn { host: const { #path }, #lints trace: { #items #trace } }),
            )
        }
        _ => Err(Error::new_spanned(
            expr,
            "`op!` takes a closure, or the name of a `#[device]` function",
        )),
    }
}

fn lambda(root: Root, closure: &ExprClosure) -> Result<Tokens> {
    if closure.asyncness.is_some() {
        return unsupported(closure.asyncness, "an `async` closure");
    }
    let (patterns, types): (Vec<&Pat>, Vec<Tokens>) = closure
        .inputs
        .iter()
        .map(|parameter| match parameter {
            Pat::Type(syn::PatType { pat, ty, .. }) => (&**pat, quote!(#ty)),
            _ => (parameter, quote!(_)),
        })
        .unzip();
    let result = match &closure.output {
        ReturnType::Type(_, ty) => quote!(#ty),
        ReturnType::Default => quote!(_),
    };

    let [builder, captures, arguments, signature] =
        ["builder", "captures", "arguments", "signature"].map(hygienic);
    let mut lowering = Lowering::new(root, None, &closure.body)?;
    let trace = lowering
        .function(&patterns, &arguments, &result, |lowering| lowering.expr(&closure.body))?;

    // Captures travel as a list of nested pairs, `(a, (b, ()))`.
    let (mut values, mut names) = (quote!(()), quote!(()));
    for name in lowering.captures() {
        let capture = quote_spanned!(name.span()=> #root::__private::Variable(&#name).capture());
        values = quote!((#capture, #values));
        names = quote!((#name, #names));
    }
    let bind_captures = lowering.bind(&syn::parse_quote!(#names), &captures, None)?;

    let (body, lints): (_, Tokens) = (&closure.body, TRACE_LINTS.parse()?);
    let operator = Lifetime::new("'operator", Span::mixed_site());
    Ok(quote!(#operator: {
        #[allow(unused_imports)]
        use #root::__private::AnyVariable as _;
        let #signature = #root::__private::Signature::<(#(#types,)*), #result>::UNKNOWN;
        if false {
            break #operator #signature.reveal();
        }
        #signature.lambda(
            #values,
            // A captured vector is a slice in the body, where `&vector` is still the natural spelling.
            #[allow(clippy::needless_borrow)]
            #[inline(always)] |#names, (#(#patterns,)*)| #body,
            #lints |#builder, #captures, #arguments| { #bind_captures #trace },
        )
    }))
}
