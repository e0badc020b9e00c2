//! Iterators with closures, and the methods that use an iterator up. Each is rewritten as the `for` loop that it
//! means, in which the adaptors from the first `map` or `filter` on are statements.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Expr, ExprForLoop, ExprMethodCall, Result, parse_quote};

use super::iteration::Iterator;
use super::{Lowering, ungroup};

/// By its form alone, since `map` and others are also the names of methods that are no iterator's.
pub fn is_iterator(expr: &Expr) -> bool {
    let Expr::MethodCall(call) = ungroup(expr) else {
        return matches!(ungroup(expr), Expr::Range(_));
    };
    match &*call.method.to_string() {
        "iter" | "iter_mut" | "into_iter" | "windows" | "chunks" | "chunks_exact" => true,
        "copied" | "enumerate" | "filter" | "map" | "rev" | "skip" | "step_by" | "take" | "zip" => {
            is_iterator(&call.receiver)
        }
        _ => false,
    }
}

/// The likely ones that cannot end a chain.
fn is_iterator_method(name: &str) -> bool {
    let starts = [
        "min_",
        "max_",
        "flat",
        "filter",
        "find_",
        "map",
        "skip",
        "take",
        "try_",
        "zip",
        "rev",
        "enumerate",
        "step_by",
    ];
    let others = [
        "chain",
        "cloned",
        "collect",
        "copied",
        "cycle",
        "for_each",
        "last",
        "next",
        "nth",
        "peekable",
        "reduce",
        "rposition",
        "scan",
    ];
    starts.iter().any(|start| name.starts_with(start)) || others.contains(&name)
}

/// An iterator whose items have positions, and the adaptors that follow it.
fn split(expr: &Expr) -> Result<(Expr, Vec<&ExprMethodCall>)> {
    let call = match ungroup(expr) {
        Expr::MethodCall(call) if is_iterator(expr) && is_iterator(&call.receiver) => call,
        _ => return Ok((expr.clone(), Vec::new())),
    };
    let ((source, mut stages), method) = (split(&call.receiver)?, &call.method);
    let has_closure = |stage: &ExprMethodCall| stage.method == "map" || stage.method == "filter";
    if stages.is_empty() && !has_closure(call)
        || method == "rev" && stages.iter().all(|it| has_closure(it) || it.method == "copied")
    {
        return Ok((
            Expr::MethodCall(ExprMethodCall { receiver: source.into(), ..call.clone() }),
            stages,
        ));
    }
    if method == "rev" || method == "zip" {
        return Err(Error::new_spanned(
            method,
            format!("device code needs `{method}` to come before `map` and `filter`"),
        ));
    }
    stages.push(call);
    Ok((source, stages))
}

/// The syntax of a loop, about the variable that holds each item.
#[derive(Default)]
struct Loop {
    before: Tokens,
    round: Tokens,
    after: Tokens,
}

impl Lowering {
    /// A `for` whose iterator has closures, or else `None`.
    pub(super) fn stage(
        &mut self,
        ExprForLoop { label, pat, expr, body, .. }: &ExprForLoop,
    ) -> Result<Option<Tokens>> {
        let ((source, stages), item) = (split(expr)?, self.temporary());
        let body = Loop { round: quote!(let #pat = #item; #body), ..Loop::default() };
        (!stages.is_empty())
            .then(|| self.pipeline(quote!(#label), &source, &stages, &item, body, None))
            .transpose()
    }

    /// A call such as `sum` on an iterator, or else `None`.
    pub(super) fn consume(&mut self, call: &ExprMethodCall) -> Result<Option<Tokens>> {
        if !is_iterator(&call.receiver) {
            return Ok(None);
        }
        let (ExprMethodCall { method, turbofish, args, .. }, support) =
            (call, self.support.clone());
        let [item, result, other] = [(); 3].map(|()| self.temporary_at(method.span()));
        let (some, none) =
            (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let name = method.to_string();
        let function = args.last().map(|it| self.stage_function(it));
        let (start, round) = match (&*name, &Vec::from_iter(args)[..]) {
            ("sum" | "product", []) => {
                let (multiplies, ty) = (
                    name == "product",
                    turbofish
                        .as_ref()
                        .map_or(quote_spanned!(method.span()=> _), |it| it.args.to_token_stream()),
                );
                let [start, total] =
                    ["no_total", "total"].map(|name| Ident::new(name, method.span()));
                (
                    quote!(#support::intrinsic::#start::<#multiplies, #ty, _>()),
                    quote!(#result = #support::intrinsic::#total::<#multiplies, _, _>(#result, #item);),
                )
            }
            ("min" | "max", []) => {
                let order = Ident::new("order", method.span());
                let stays = if name == "min" { quote!(<= 0) } else { quote!(> 0) };
                let stays = quote!(#support::intrinsic::#order::<#support::which::Ord, _>(&#other, &#item) #stays);
                (
                    none,
                    quote!(if let #some(#other) = #result && #stays { continue } #result = #some(#item);),
                )
            }
            ("fold", [start, _]) => (quote!(#start), quote!(#result = #function(#result, #item);)),
            ("count", []) => (quote!(0usize), quote!(#result += 1;)),
            ("any", [_]) => (quote!(false), quote!(if #function(#item) { #result = true; break })),
            ("all", [_]) => (quote!(true), quote!(if !#function(#item) { #result = false; break })),
            ("find", [_]) => (none, quote!(if #function(&#item) { #result = #some(#item); break })),
            ("position", [_]) => {
                (none, quote!(if #function(#item) { #result = #some(#other); break } #other += 1;))
            }
            _ if is_iterator_method(&name) => {
                let message = format!(
                    "device code has no `{name}` on an iterator here; impel's docs/operators.md lists what it has, and a `for` loop does the rest"
                );
                return Err(Error::new_spanned(method, message));
            }
            _ => return Ok(None),
        };
        let counter = (name == "position").then(|| quote!(let mut #other = 0usize;));
        let ty = (name == "min" || name == "max").then(|| quote!(: ::core::option::Option<_>));
        let body = Loop {
            before: quote!(let mut #result #ty = #start; #counter),
            round,
            after: quote!(#result),
        };
        let (source, stages) = split(&call.receiver)?;
        let borrows = ["any", "all", "find", "position"].contains(&&*name).then_some(method);
        // The standard library's `fold` of these may leave out calls of the `map`, in a way that it does not document.
        let unfiltered =
            stages.iter().map(|stage| &stage.method).take_while(|name| *name != "filter");
        if let Some(take) = unfiltered
            .skip_while(|name| *name != "skip")
            .find(|name| *name == "take" && borrows.is_none())
        {
            return Err(Error::new_spanned(
                take,
                "device code needs a `skip` and then a `take` to come before `map`",
            ));
        }
        self.pipeline(Tokens::new(), &source, &stages, &item, body, borrows).map(Some)
    }

    /// `borrows` is a method that takes the iterator as `&mut self`, so that another trait's could come before it.
    fn pipeline(
        &mut self,
        label: Tokens,
        source: &Expr,
        stages: &[&ExprMethodCall],
        item: &Ident,
        body: Loop,
        borrows: Option<&Ident>,
    ) -> Result<Tokens> {
        let (Iterator { statements, witness, traced }, name, support) =
            (self.iterator(source)?, self.temporary(), self.support.clone());
        let witness = quote!(#support::shadowing::iterator(#witness));
        let places = quote!(#support::shadowing::Places::<_, #support::shadowing::Exclusive>::of(#support::Sym::witness(#witness)));
        let unshadowed = borrows.map(|method| self.rule_out_shadowing(method, &places));
        self.iterators.push((
            name.clone(),
            Iterator {
                statements: Tokens::new(),
                witness: quote!({ #unshadowed #witness }),
                traced,
            },
        ));

        // `take` ends the loop before the adaptors ahead of it see another item.
        let [mut before, mut ends, mut round] = [(); 3].map(|()| Tokens::new());
        for ExprMethodCall { method, args, .. } in stages {
            let (count, step, argument) = (self.temporary(), self.temporary(), args.first());
            before.extend(match &*method.to_string() {
                "take" | "skip" => quote!(let mut #count: usize = #argument;),
                "enumerate" => quote!(let mut #count = 0usize;),
                "step_by" => quote_spanned!(method.span()=> let (mut #count, #step): (usize, usize) = (0, #argument); ::core::assert!(#step != 0);),
                _ => quote!(),
            });
            let function = argument
                .filter(|_| method == "map" || method == "filter")
                .map(|it| self.stage_function(it));
            ends.extend((method == "take").then(|| quote!(if #count == 0 { break })));
            round.extend(match &*method.to_string() {
                "map" => quote!(let #item = #function(#item);),
                "filter" => quote!(if !#function(&#item) { continue }),
                "copied" => quote!(let #item = *#item;),
                "take" => quote!(#count -= 1;),
                "skip" => quote!(if #count > 0 { #count -= 1; continue }),
                "step_by" => quote!(if #count > 0 { #count -= 1; continue } #count = #step - 1;),
                "enumerate" => quote!(let #item = (#count, #item); #count += 1;),
                _ => quote!(),
            });
        }
        let Loop { before: own_before, round: own_round, after } = body;
        let outer = std::mem::take(&mut self.hoisted);
        let lowered = self.block(&parse_quote!({ #before #own_before #label for #item in #name { #ends #round #own_round }; #after }))?;
        let hoisted = std::mem::replace(&mut self.hoisted, outer);
        Ok(quote!({ #statements #hoisted #lowered }))
    }

    /// What the loop calls. A closure is made before the loop, though its body is lowered within.
    fn stage_function(&mut self, expr: &Expr) -> Tokens {
        if let Expr::Reference(borrowed) = ungroup(expr) {
            return self.stage_function(&borrowed.expr);
        }
        let Expr::Closure(closure) = ungroup(expr) else { return quote!((#expr)) };
        let name = self.temporary();
        self.stages.push((name.clone(), closure.clone()));
        quote!(#name)
    }
}
