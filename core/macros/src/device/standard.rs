//! The standard library's operator, comparison and conversion traits.

use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ImplItem, ItemImpl, Path, Result, Type, parse_quote};

use super::function::Function;
use super::{Context, bounds, hidden};
use crate::derived;
use crate::lower::{Root, hygienic, last_name, operator_trait, unsupported};

pub struct Trait {
    name: Ident,
    kind: Kind,
    path: Path,
    /// Its type argument, or what stands for none.
    other: Type,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Operator,
    Index,
    Conversion,
    Comparison,
}

impl Trait {
    pub fn of(block: &ItemImpl) -> Option<Self> {
        Self::named(&block.trait_.as_ref()?.0, &parse_quote!(Self))
    }

    fn named(path: &Path, own: &Type) -> Option<Self> {
        let (name, unit) = (last_name(path).clone(), parse_quote!(()));
        let text = name.to_string();
        let (kind, default) = match &*text {
            "PartialEq" | "Eq" | "PartialOrd" | "Ord" => (Kind::Comparison, own),
            "Index" | "IndexMut" => (Kind::Index, &unit),
            "From" | "Default" => (Kind::Conversion, &unit),
            "Neg" | "Not" => (Kind::Operator, &unit),
            "Into" => return None,
            _ => operator_trait(&text.trim_end_matches("Assign").to_lowercase())
                .map(|_| (Kind::Operator, own))?,
        };
        Some(Self {
            name,
            kind,
            path: path.clone(),
            other: bounds::arguments(path).next().unwrap_or(default).clone(),
        })
    }

    /// Its one method that device code may define.
    fn method(&self) -> String {
        match &*self.name.to_string() {
            "PartialEq" => "eq".into(),
            "PartialOrd" => "partial_cmp".into(),
            "Ord" => "cmp".into(),
            name => name.to_lowercase().replace("assign", "_assign").replace("mut", "_mut"),
        }
    }

    pub fn implement(&self, context: Context, block: &ItemImpl) -> Result<Tokens> {
        let (Self { name, kind, path, other }, root, own) = (self, context.root, &block.self_ty);
        let mut methods = block
            .items
            .iter()
            .filter_map(|item| if let ImplItem::Fn(it) = item { Some(it) } else { None });
        if let Some(extra) = methods.clone().find(|method| method.sig.ident != self.method()) {
            let message = format!(
                "device code has only `{}` of this trait, and works out the rest; remove this",
                self.method()
            );
            return Err(Error::new_spanned(&extra.sig.ident, message));
        }
        let Some(method) = methods.next() else { return Ok(Tokens::new()) };
        let (function, support) =
            (Function::new(context, &method.sig, Some(&method.block))?, quote!(#root::__private));
        let module = match (kind, &*name.to_string()) {
            (Kind::Comparison, _) => quote!(cmp),
            (_, "From") => quote!(convert),
            (_, "Default") => quote!(default),
            _ => quote!(ops),
        };
        let (ident, arguments) =
            (&method.sig.ident, &path.segments.last().expect("it has a name").arguments);
        // A type's own `into` would hide the trait's.
        let into = (name == "From").then(|| quote_spanned!(other.span()=> #support::shadowing::same_function(&<#other>::into, &<#other as ::core::convert::Into<Self>>::into);));
        let is_standard = (!context.is_twin).then(|| {
            quote_spanned!(name.span()=> #support::shadowing::same_function(&<Self as #path>::#ident, &<Self as ::core::#module::#name #arguments>::#ident); #into)
        });
        let (builder, result) = (hygienic("builder"), &function.result);
        let trace = function.trace_of_operands(|call| match kind {
            Kind::Index => quote!(#is_standard #builder.deref::<#result>(#call.retype()).erase()),
            _ => quote!(#is_standard #call),
        })?;
        let (implemented, items) = if *kind == Kind::Comparison {
            let relation = quote!(fn relation(_: ::core::option::Option<#support::BinOp>) -> #support::Relation { #support::Relation::own(#trace) });
            let is_hidden =
                derived::is_hidden(root, name).filter(|_| bounds::arguments(path).next().is_none());
            (quote!(Compare), quote!(#relation #is_hidden))
        } else {
            let output = match block.items.iter().find(|item| matches!(item, ImplItem::Type(_))) {
                Some(output) => output.to_token_stream(),
                None if *kind == Kind::Index => {
                    quote!(type Output = <Self as ::core::ops::Index<#other>>::Output;)
                }
                None => quote!(
                    type Output = ();
                ),
            };
            (quote!(Overload), quote!(#output const TRACE: #support::overload::Trace = #trace;))
        };
        let mut generics = block.generics.clone();
        generics.make_where_clause().predicates.extend(bounds::implied(
            context,
            [&method.sig],
            [&block.generics],
            Some(own),
        ));
        let (hidden, (parameters, _, bounds)) = (hidden(&[]), generics.split_for_impl());
        Ok(
            quote!(#hidden impl #parameters #support::#implemented<#support::which::#name, #other> for #own #bounds { #items }),
        )
    }
}

/// The bound which says that device code has this trait for `ty`, if it is one of these.
pub fn as_bound(root: Root, ty: &Type, path: &Path) -> Option<Tokens> {
    let (Trait { name, kind, other, .. }, support) =
        (Trait::named(path, ty)?, quote!(#root::__private));
    let implied: &[&str] = match &*name.to_string() {
        "PartialEq" | "Eq" => &["PartialEq"],
        "PartialOrd" => &["PartialEq", "PartialOrd"],
        "Ord" => &["PartialEq", "PartialOrd", "Ord"],
        "IndexMut" => &["Index", "IndexMut"],
        "Index" => &["Index"],
        _ => return Some(quote!(#support::Overload<#support::which::#name, #other>)),
    };
    let bounds = implied.iter().map(|name| format_ident!("{name}")).map(|name| match kind {
        Kind::Index => quote!(#support::Overload<#support::which::#name, #other, Output = <#ty as ::core::ops::Index<#other>>::Output>),
        _ => quote!(#support::Compare<#support::which::#name, #other>),
    });
    Some(quote!(#(#bounds)+*))
}

/// Any other trait must be a `#[device]` one, which these are not.
pub fn refuse_others(name: &Ident) -> Result<()> {
    let others = [
        "Clone",
        "Debug",
        "Deref",
        "DerefMut",
        "Display",
        "Drop",
        "Into",
        "IntoIterator",
        "Iterator",
        "Product",
        "Sum",
        "TryFrom",
    ];
    if others.iter().any(|other| name == other) {
        unsupported(name, &format!("the trait `{name}`"))
    } else {
        Ok(())
    }
}
