//! Refuses a type with a method of its own that the host would call in place of a device trait's, unless device code
//! has that one too. An `impl` does not know the trait's methods, so the trait leaves it a macro of its own name to call.
//!
//! With no trait in scope, a path finds a type's own function or else a constant of `Absent`, which alone has a size.
//! Only a fresh module has none in scope, and a generic type cannot be named there. Such a type may have no function of
//! the same name at all.
//!
//! The `impl` may not see a private method that a call does, so the trait's methods also get a mark that calls look for.
//! That is a lint, which Cargo turns off in dependencies, so it does not replace this check.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use impel_ir::Method;
use proc_macro2::{Ident, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Error, ImplItemFn, ItemImpl, ItemTrait, PathArguments, Result, Signature, TraitItem,
    TraitItemFn, Visibility, parse_quote,
};

use super::bounds::text;
use super::hidden;
use crate::lower::{PRIMITIVES, renamed, trace_name, unsupported};

fn is_generic(signature: &Signature) -> bool {
    let generics = &signature.generics;
    generics.params.len() > generics.lifetimes().count()
        || text(&signature.inputs).contains("impl ")
}

/// The type with its parameters left open, so that a path through it finds a function that only some instances have.
pub fn any_instance(block: &ItemImpl) -> Tokens {
    let names = block
        .generics
        .type_params()
        .map(|it| &it.ident)
        .chain(block.generics.const_params().map(|it| &it.ident));
    let names = Vec::from_iter(names);
    renamed(block.self_ty.to_token_stream(), &|word, _| {
        names.contains(&word).then(|| Ident::new("_", word.span()))
    })
}

/// Only there can a generic method be named.
pub fn is_checked_in_its_trace(block: &ItemImpl, signature: &Signature) -> bool {
    !block.generics.params.is_empty() && signature.receiver().is_some() && is_generic(signature)
}

/// Rustdoc would show the mark, and so would rust-analyzer, which sets `miri`.
pub fn mark_methods(item: &mut ItemTrait) -> Result<()> {
    for item in &mut item.items {
        if let TraitItem::Fn(method) = item
            && method.sig.receiver().is_some()
        {
            // An item has one deprecation, and without the mark no call could be checked.
            if let Some(own) = method.attrs.iter().find(|it| it.path().is_ident("deprecated")) {
                let message = "a device trait's method cannot be `#[deprecated]`; say so in its documentation, or deprecate the whole trait";
                return Err(Error::new_spanned(own, message));
            }
            method.attrs.push(parse_quote!(#[cfg_attr(
                not(any(doc, miri)),
                deprecated(since = "TBD", note = "this is only impel's mark of a device trait's method")
            )]));
        }
    }
    Ok(())
}

/// The trait's macro.
pub fn check_of(item: &ItemTrait, functions: &[TraitItemFn]) -> Tokens {
    let methods = functions
        .iter()
        .map(|function| &function.sig)
        .filter(|signature| signature.receiver().is_some());
    let names = Vec::from_iter(methods.clone().map(|method| &method.ident));
    let traces = Vec::from_iter(names.iter().map(|name| trace_name(name)));
    let is_built_in = names.iter().map(|name| Method::named(&name.unraw().to_string()).is_some());
    // A bound's error points to the `impl`'s own type, where an assertion's would point to the trait.
    let require = |holds: Tokens, message: String| {
        quote!({
            #[diagnostic::on_unimplemented(message = #message, label = "in this `impl`")]
            trait __Holds<A, B> {}
            impl<T: ?Sized, A> __Holds<A, A> for T {}
            struct __Pair<'a, A, B>(&'a A, &'a B);
            impl<A, B> __Pair<'_, A, B> {
                const fn require<T: ?Sized + __Holds<A, B>>(&self) {}
            }
            __Pair(#holds).require::<$own>();
        })
    };
    let unless =
        |is_wrong: Tokens, message| require(quote!(&[(); 0], &[(); #is_wrong as usize]), message);
    let of_one = names.iter().map(|name| {
        let message = format!("this type's own `{name}` hides the trait's; put `#[device]` on its `impl` block, or rename one of them");
        unless(quote!(__fresh::#name), message)
    });
    let [plain, generic] = [false, true].map(|kind| {
        Vec::from_iter(methods.clone().filter(|it| is_generic(it) == kind).map(|it| &it.ident))
    });
    let of_plain = plain.iter().map(|name| {
        require(
            quote!(&<$any>::#name, &<Self as $trait>::#name),
            format!("this type's own `{name}` hides the trait's; rename one of them"),
        )
    });
    let of_generic = generic.iter().map(|name| {
        unless(quote!(#name), format!("in device code, an `impl` for a generic type must write out the generic method `{name}`"))
    });

    let (ItemTrait { vis, ident, .. }, at) = (item, item.ident.span().unwrap());
    let hash =
        BuildHasherDefault::<DefaultHasher>::new().hash_one((at.file(), at.line(), text(item)));
    let unique = format_ident!("__impel_{}_{hash:x}", ident.unraw());
    let (export, hidden) =
        (matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export])), hidden(&[]));
    quote! {
        #hidden #export
        macro_rules! #unique {
            (generic $own:ty, $any:ty, $trait:path, $($written:ident)*) => {
                #(#of_plain)*
                #(const #generic: bool = true;)*
                {
                    $(const $written: bool = false;)*
                    #(#of_generic)*
                }
            };
            (one $own:ty, $is_number:literal) => {
                #[no_implicit_prelude]
                #hidden
                mod __fresh {
                    pub(super) struct Key;
                    pub(super) trait Names { type Own; }
                    type Own = <Key as Names>::Own;
                    trait Absent { #(const #names: u8 = 0; const #traces: u8 = 0;)* }
                    impl<T> Absent for T {}
                    #(pub(super) const #names: bool = !($is_number && #is_built_in)
                        && ::core::mem::size_of_val(&Own::#names) == 0
                        && ::core::mem::size_of_val(&Own::#traces) > 0;)*
                }
                impl __fresh::Names for __fresh::Key { type Own = $own; }
                #(#of_one)*
            };
        }
        #hidden #vis use #unique as #ident;
    }
}

/// An `impl`'s calls of the macro.
#[derive(Default)]
pub struct Calls {
    pub beside: Tokens,
    /// For the body of one of its functions.
    pub within: Tokens,
}

pub fn calls(block: &ItemImpl, functions: &[ImplItemFn]) -> Result<Calls> {
    let (path, own) = (&block.trait_.as_ref().expect("it is a trait's").0, &block.self_ty);
    // Such an `impl` also serves a type parameter, whose bounds may have a method of the same name.
    if block.generics.type_params().any(|parameter| parameter.ident == text(own)) {
        let message = "device code cannot implement a trait of your own for every type of a bound; write an `impl` for each type, or a generic function";
        return Err(Error::new_spanned(own, message));
    }
    if let syn::Type::Reference(_) | syn::Type::Slice(_) = &**own {
        return unsupported(own, "a trait of your own for a reference or a slice");
    }
    let mut name = path.clone();
    name.segments.last_mut().expect("a path has a segment").arguments = PathArguments::None;
    if !block.generics.params.is_empty() {
        let (written, any) =
            (functions.iter().map(|function| &function.sig.ident), any_instance(block));
        return Ok(Calls {
            within: quote!(#name! { generic #own, #any, #path, #(#written)* }),
            ..Calls::default()
        });
    }
    let (is_number, hidden) =
        (PRIMITIVES.contains(&&*text(own)) && !text(own).ends_with("f16"), hidden(&[]));
    Ok(Calls {
        beside: quote!(#hidden const _: () = { #name! { one #own, #is_number } };),
        ..Calls::default()
    })
}
