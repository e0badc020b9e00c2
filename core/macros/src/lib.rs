//! The macros of impel. Use them through the `impel` crate, or `impel-core` in a backend.
//!
//! A procedural macro cannot tell which of those crates exported it, so each has a twin that
//! names the other.

mod derived;
mod device;
mod element;
mod enums;
mod fragments;
mod lower;
mod op;
mod ordered;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;

use crate::lower::Root;

fn expand(
    root: Tokens,
    input: TokenStream,
    expand: fn(Root, Tokens) -> syn::Result<Tokens>,
) -> TokenStream {
    expand(&root, fragments::parenthesise(input.into()))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes an operator that runs on every backend, from a closure or a `#[device]` function.
///
/// The closure is ordinary Rust and the host runs it unchanged. It may capture elements, which are
/// copied, and vectors of the policy's system, which it sees as slices. Captured names start with
/// a lower-case letter and constants with a capital. `docs/operators.md` lists what it may contain.
///
/// ```
/// use impel::prelude::*;
///
/// let (limit, mut v) = (2.5f32, [1.0f32, 4.0, 9.0]);
/// Seq.transform_in_place(&mut v, op!(|x| x.sqrt().min(limit)))?;
/// assert_eq!(v, [1.0, 2.0, 2.5]);
/// # Ok::<(), impel::Error>(())
/// ```
#[proc_macro]
pub fn op(input: TokenStream) -> TokenStream {
    expand(quote!(::impel), input, op::expand)
}

/// Lets operators use a function, an `impl` block, a trait or an enum on every backend. It stays an ordinary
/// item for the host.
///
/// ```
/// use impel::prelude::*;
///
/// #[device]
/// fn gcd(mut a: u32, mut b: u32) -> u32 {
///     while b != 0 {
///         (a, b) = (b, a % b);
///     }
///     a
/// }
///
/// assert_eq!(Seq.reduce(&[84, 36, 30], 0, op!(gcd))?, gcd(84, 30));
/// # Ok::<(), impel::Error>(())
/// ```
#[proc_macro_attribute]
pub fn device(arguments: TokenStream, input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(arguments as syn::parse::Nothing);
    expand(quote!(::impel), input, device::expand)
}

/// Makes a `Copy` struct whose fields are elements an element. It needs no `repr`.
///
/// An enum can be one too, given an integer `repr` and a variant whose discriminant is 0. Device code has the
/// comparisons and the `Default` that are derived beside this.
///
/// ```
/// use impel::prelude::*;
///
/// #[derive(Clone, Copy, Element)]
/// struct Extent {
///     low: f32,
///     high: f32,
/// }
///
/// assert_eq!(Seq.vector::<Extent>(1)?.get(0)?.high, 0.0);
/// # Ok::<(), impel::Error>(())
/// ```
#[proc_macro_derive(Element)]
pub fn element(input: TokenStream) -> TokenStream {
    expand(quote!(::impel), input, element::expand)
}

/// Orders an element by its fields, the first one first, or a field-less enum by its discriminants. It then
/// sorts as a tuple of them does.
///
/// ```
/// use impel::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element, Ordered)]
/// struct Hit {
///     distance: f32,
///     object: u32,
/// }
///
/// let hits = [Hit { distance: 2.5, object: 1 }, Hit { distance: 0.5, object: 7 }];
/// assert_eq!(Seq.reduce_unseeded(&hits, Min)?, Some(hits[1]));
/// # Ok::<(), impel::Error>(())
/// ```
#[proc_macro_derive(Ordered)]
pub fn ordered(input: TokenStream) -> TokenStream {
    expand(quote!(::impel), input, ordered::expand)
}

/// `op!` for a crate that depends on `impel-core` alone.
#[proc_macro]
pub fn core_op(input: TokenStream) -> TokenStream {
    expand(quote!(::impel_core), input, op::expand)
}

/// `#[device]` for a crate that depends on `impel-core` alone.
#[proc_macro_attribute]
pub fn core_device(arguments: TokenStream, input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(arguments as syn::parse::Nothing);
    expand(quote!(::impel_core), input, device::expand)
}

/// `derive(Element)` for a crate that depends on `impel-core` alone.
#[proc_macro_derive(CoreElement)]
pub fn core_element(input: TokenStream) -> TokenStream {
    expand(quote!(::impel_core), input, element::expand)
}

/// `derive(Ordered)` for a crate that depends on `impel-core` alone.
#[proc_macro_derive(CoreOrdered)]
pub fn core_ordered(input: TokenStream) -> TokenStream {
    expand(quote!(::impel_core), input, ordered::expand)
}

/// For impel-core's `Builder`: without the feature `tracer`, it leaves each function only its signature.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn tracer(_: TokenStream, input: TokenStream) -> TokenStream {
    if cfg!(feature = "tracer") {
        return input;
    }
    let mut block = syn::parse_macro_input!(input as syn::ItemImpl);
    for item in &mut block.items {
        let syn::ImplItem::Fn(function) = item else { continue };
        function.block = syn::parse_quote!({ unreachable!("no backend traces") });
    }
    quote!(#block).into()
}

/// For impel-core's own functions: `#[device]`, whose trace has a body only with the feature `tracer`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn own_device(_: TokenStream, input: TokenStream) -> TokenStream {
    expand(quote!(::impel_core), input, device::expand_own)
}

/// For impel-core's `twins`: the same, with the host's copy left out.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn twins(_: TokenStream, input: TokenStream) -> TokenStream {
    expand(quote!(::impel_core), input, device::expand_twins)
}
