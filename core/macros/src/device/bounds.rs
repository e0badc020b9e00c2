//! The bounds that a generic function's trace needs, which its author need not write.

use proc_macro2::{TokenStream as Tokens, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    FnArg, GenericArgument, Generics, Path, PathArguments, ReturnType, Signature, Type,
    TypeParamBound, WherePredicate, parse_quote,
};

use super::{Context, standard};
use crate::lower::last_name;

pub fn is_function_bound(path: &Path) -> bool {
    ["Fn", "FnMut", "FnOnce"].iter().any(|name| last_name(path) == name)
}

/// Each bounded type with each of its traits, but for those under `for<..>`.
fn bounds_in(generics: &Generics) -> Vec<(Type, &Path)> {
    let inline = generics
        .type_params()
        .map(|syn::TypeParam { ident, bounds, .. }| (parse_quote!(#ident), bounds));
    let after =
        generics.where_clause.iter().flat_map(|it| &it.predicates).filter_map(|predicate| {
            match predicate {
                WherePredicate::Type(it) if it.lifetimes.is_none() => {
                    Some((it.bounded_ty.clone(), &it.bounds))
                }
                _ => None,
            }
        });
    let each = |(ty, bounds): (Type, _)| paths(bounds).map(move |path| (ty.clone(), path));
    inline.chain(after).flat_map(each).collect()
}

pub fn paths<'b>(
    bounds: impl IntoIterator<Item = &'b TypeParamBound>,
) -> impl Iterator<Item = &'b Path> {
    bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound)
            if bound.lifetimes.is_none() || is_function_bound(&bound.path) =>
        {
            Some(&bound.path)
        }
        _ => None,
    })
}

pub fn text(tokens: impl ToTokens) -> String {
    tokens.into_token_stream().to_string()
}

pub fn names_a_closure(ty: &Type, generics: &Generics) -> bool {
    bounds_in(generics)
        .iter()
        .any(|(bounded, path)| is_function_bound(path) && text(bounded) == text(ty))
}

fn words(tokens: Tokens) -> Vec<String> {
    let within = |token| {
        if let TokenTree::Group(group) = token {
            words(group.stream())
        } else {
            vec![token.to_string()]
        }
    };
    tokens.into_iter().flat_map(within).collect()
}

/// The paths that a value of this type is plainly made of.
fn held(ty: &Type) -> Vec<&syn::TypePath> {
    match ty {
        Type::Array(syn::TypeArray { elem, .. })
        | Type::Group(syn::TypeGroup { elem, .. })
        | Type::Paren(syn::TypeParen { elem, .. })
        | Type::Reference(syn::TypeReference { elem, .. })
        | Type::Slice(syn::TypeSlice { elem, .. }) => held(elem),
        Type::Tuple(tuple) => tuple.elems.iter().flat_map(held).collect(),
        Type::Path(path)
            if ["Option", "Result"].iter().any(|name| last_name(&path.path) == name) =>
        {
            arguments(&path.path).flat_map(held).collect()
        }
        Type::Path(path) => vec![path],
        _ => Vec::new(),
    }
}

/// The types that the path's last name is given.
pub fn arguments(path: &Path) -> impl Iterator<Item = &Type> {
    let list = match &path.segments.last().expect("a path has a segment").arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter()
        .flatten()
        .filter_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None })
}

/// Says that the type parameters whose values these functions take or give are device values, and that the standard
/// traits which bound them are device code. `owner` is the type whose functions they are.
pub fn implied<'s>(
    context: Context,
    signatures: impl IntoIterator<Item = &'s Signature>,
    generics: impl IntoIterator<Item = &'s Generics>,
    owner: Option<&'s Type>,
) -> Vec<WherePredicate> {
    if context.is_twin {
        return Vec::new();
    }
    let (root, generics, mut types) =
        (context.root, Vec::from_iter(generics), Vec::from_iter(owner));
    let mut has_self = false;
    for Signature { inputs, output, .. } in signatures {
        has_self |=
            words(quote!(#inputs #output)).iter().any(|word| word.eq_ignore_ascii_case("self"));
        types.extend(
            inputs
                .iter()
                .filter_map(|it| if let FnArg::Typed(it) = it { Some(&*it.ty) } else { None }),
        );
        types.extend(if let ReturnType::Type(_, ty) = output { Some(&**ty) } else { None });
    }
    let is_parameter =
        |word: &String| generics.iter().flat_map(|it| it.type_params()).any(|it| it.ident == word);
    let is_closure = |ty: &Type| generics.iter().any(|generics| names_a_closure(ty, generics));
    let starts_with_parameter =
        |ty: &Type| words(quote!(#ty)).iter().find(|word| *word != "<").is_some_and(is_parameter);
    let held = Vec::from_iter(
        types.iter().skip(usize::from(owner.is_some() && !has_self)).flat_map(|ty| held(ty)),
    );
    let plain = held
        .iter()
        .map(|&path| Type::Path(path.clone()))
        .filter(|ty| starts_with_parameter(ty) && !is_closure(ty));
    let mut bounds = Vec::from_iter(plain.map(|ty| parse_quote!(#ty: #root::__private::Owned)));

    // A struct's parameter is an element, unless it has a trait by which it might only name its fields' types.
    let all_bounds = Vec::from_iter(generics.iter().flat_map(|generics| bounds_in(generics)));
    let is_standard = |ty: &Type, path: &Path| {
        standard::as_bound(root, ty, path).is_some()
            || ["Copy", "Clone", "Debug"].iter().any(|it| last_name(path) == it)
    };
    let is_of_a_field = |ty: &&Type| {
        all_bounds
            .iter()
            .all(|(bounded, path)| text(bounded) != text(ty) || is_standard(bounded, path))
    };
    let parameters =
        held.iter().flat_map(|path| arguments(&path.path)).filter(|ty| is_parameter(&text(ty)));
    bounds.extend(parameters.filter(is_of_a_field).map(|ty| parse_quote!(#ty: #root::Element)));

    let named = words(quote!(#(#types)*));
    for (ty, path) in all_bounds {
        let is_of_values =
            words(quote!(#ty #path)).iter().any(|word| is_parameter(word) && named.contains(word));
        if let Some(traced) = standard::as_bound(root, &ty, path).filter(|_| is_of_values) {
            let owned = starts_with_parameter(&ty).then(|| quote!(#root::__private::Owned +));
            bounds.push(parse_quote!(#ty: #owned #traced));
        }
    }
    bounds
}
