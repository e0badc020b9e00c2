//! Keeps the grouping of fragments that come from `macro_rules!`.
//!
//! Such a fragment is wrapped in invisible brackets. syn honours them, but the compiler drops them
//! from a procedural macro's output: `x * $k` with `1 + 2` would be `x * 1 + 2` on the host alone.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream as Tokens, TokenTree};
use syn::Expr;

/// Puts real parentheses wherever invisible ones matter.
pub fn parenthesise(tokens: Tokens) -> Tokens {
    let (mut tokens, mut result) = (tokens.into_iter().peekable(), Tokens::new());
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = token else {
            result.extend([token]);
            continue;
        };
        let inside = parenthesise(group.stream());
        if group.delimiter() == Delimiter::None && binds_loosely(&inside, tokens.peek()) {
            // With the macro's own span, no lint calls them unnecessary.
            result.extend([TokenTree::Group(Group::new(Delimiter::Parenthesis, inside))]);
        } else {
            let mut rebuilt = Group::new(group.delimiter(), inside);
            rebuilt.set_span(group.span());
            result.extend([TokenTree::Group(rebuilt)]);
        }
    }
    result
}

/// `-1` and `&T` may also be a pattern or a type, so they are left bare unless a postfix follows.
fn binds_loosely(fragment: &Tokens, next: Option<&TokenTree>) -> bool {
    let postfix_follows = match next {
        Some(TokenTree::Punct(punct)) => {
            punct.as_char() == '?' || (punct.as_char() == '.' && punct.spacing() == Spacing::Alone)
        }
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Bracket,
        _ => false,
    };
    match syn::parse2(fragment.clone()) {
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Assign(_)) => true,
        Ok(Expr::Unary(_) | Expr::Reference(_)) => postfix_follows,
        _ => false,
    }
}
