//! The standard macros that device code may use. A fault gives its file and line, so their
//! messages are not traced.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Macro, Pat, Result, Token};

use super::{Lowered, Lowering, last_name, unsupported};

impl Lowering {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<Lowered> {
        let (lowered, name) = (self.standard_macro(call)?, last_name(&call.path));
        let check = match call.path.segments.iter().nth_back(1) {
            Some(owner) if owner.ident == "std" || owner.ident == "core" => Tokens::new(),
            Some(_) => return unsupported(&call.path, "a macro outside the standard library"),
            // `std` and `core` each have their own.
            None if name == "panic" => Tokens::new(),
            // An import from a macro may not hide another macro that is in scope.
            None => quote!({ use ::core::#name; use #name as _; }),
        };
        Ok(Lowered { tokens: quote!({ #check #lowered }), ..lowered })
    }

    fn standard_macro(&mut self, call: &Macro) -> Result<Lowered> {
        let name = last_name(&call.path);
        if self.may_capture && name != "matches" {
            self.capture_for_message(call);
        }
        match name.to_string().as_str() {
            "panic" => Ok(self.fault(call, quote!("explicit panic"))),
            "unreachable" => Ok(self.fault(call, quote!("entered unreachable code"))),
            "matches" => self.expr(&call.parse_body_with(parse_matches)?),
            kind @ ("assert" | "assert_eq" | "assert_ne") => self.assertion(call, kind),
            kind @ ("debug_assert" | "debug_assert_eq" | "debug_assert_ne") => {
                let (builder, check) =
                    (self.builder.clone(), self.assertion(call, &kind["debug_".len()..])?);
                let is_debug = quote!(#builder.constant(::core::cfg!(debug_assertions)));
                Ok(self.branch(&is_debug.into(), &check, &self.unit()))
            }
            _ => unsupported(&call.path, &format!("the macro `{name}!`")),
        }
    }

    /// The host's copy formats the message, and so must capture what that names.
    fn capture_for_message(&mut self, call: &Macro) {
        let arguments = call
            .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
            .unwrap_or_default();
        let text_of = |expr: &Expr| {
            if let Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = expr {
                Some(text.clone())
            } else {
                None
            }
        };
        let mut message = arguments.iter().skip_while(|argument| text_of(argument).is_none());
        let Some(text) = message.next().and_then(text_of) else { return };
        let mut named = Vec::new();
        for argument in message {
            let value = if let Expr::Assign(it) = argument {
                named.push(it.left.to_token_stream().to_string());
                &it.right
            } else {
                argument
            };
            // What cannot be traced need not be.
            let _ = self.expr(value);
        }
        for hole in text
            .value()
            .replace("{{", "")
            .split('{')
            .skip(1)
            .flat_map(|hole| hole.split([':', '}']).next())
        {
            if let Ok(mut name) = syn::parse_str::<Ident>(hole)
                && !named.iter().any(|it| it == hole)
            {
                name.set_span(text.span());
                self.captured(&syn::parse_quote!(#name));
            }
        }
    }

    fn assertion(&mut self, call: &Macro, kind: &str) -> Result<Lowered> {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
        let span = last_name(&call.path).span();
        let (condition, text) = match (kind, arguments.get(0), arguments.get(1)) {
            ("assert", Some(condition), _) => (quote!(#condition), quote!(#condition)),
            ("assert_eq", Some(a), Some(b)) => {
                (quote_spanned!(span=> (#a) == (#b)), quote!(#a == #b))
            }
            ("assert_ne", Some(a), Some(b)) => {
                (quote_spanned!(span=> (#a) != (#b)), quote!(#a != #b))
            }
            _ => return Err(Error::new_spanned(call, "the assertion lacks an argument")),
        };
        let holds = self.expr(&syn::parse2(condition)?)?;
        let fails = self
            .fault(call, quote!(::core::concat!("assertion failed: ", ::core::stringify!(#text))));
        Ok(self.branch(&holds, &self.unit(), &fails))
    }

    fn fault(&self, call: &Macro, cause: Tokens) -> Lowered {
        let fault = self.call_at(last_name(&call.path).span(), "fault", cause);
        self.never(quote!(#fault;))
    }
}

fn parse_matches(input: ParseStream) -> Result<Expr> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let keyword: Option<Token![if]> = input.parse()?;
    let guard = keyword.map(|_| input.parse::<Expr>()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(syn::parse_quote!(match (#value) { #pattern #keyword #guard => true, _ => false }))
}
