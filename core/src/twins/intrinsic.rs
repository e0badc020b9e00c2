//! The few functions of device code that are written on the builder. Each has the companion that `#[device]` would
//! give it, and a host's copy that only lends its type.

#![expect(non_camel_case_types, reason = "a companion has its function's name")]

use std::any::type_name;
use std::panic::Location;

use impel_ir::{BinOp, Ty};

#[cfg(feature = "glam-0_34")]
pub use super::glam::functions::*;
pub use super::slice::from_fn;
use crate::element::DeviceValue;
use crate::element::relation::Compare;
use crate::trace::builtin::{Floats, Integers};
#[cfg(not(feature = "glam-0_34"))]
pub use crate::trace::builtin::{
    Unmarked as vec2, Unmarked as vec3, Unmarked as vec4, Unmarked as dvec2, Unmarked as dvec3,
    Unmarked as dvec4,
};
use crate::trace::overload::{Overload, which};
use crate::trace::shadowing::{ByValue, owner};
use crate::trace::{Builder, Callee, Hook, Sym, Tracer};
use crate::{Float, Integer, Num};

pub trait Conversion: Sized {
    fn __method_into<R: Overload<which::From, Self>>(
        &self,
    ) -> Hook<ByValue, (), R, impl Tracer, owner::Standard> {
        Hook::of(|builder, only| {
            R::TRACE(builder, &[builder.argument(only, 0)], Location::caller())
        })
    }
}

impl<T: DeviceValue> Conversion for T {}

/// The `Ordering` that the trait `Which` gives, as a number, or 2 if it gives none.
pub fn order<Which, T: Compare<Which> + ?Sized>(_: &T, _: &T) -> i8 {
    unreachable!()
}

pub enum order {}

impl order {
    pub fn __trace<Which, T: Compare<Which> + ?Sized>(
        builder: &Builder,
        _: Callee,
        pair: Sym<(&T, &T)>,
    ) -> Sym<i8> {
        if T::is_hidden() {
            builder.refuse(
                format!("`{}`, whose own method hides `cmp` or `partial_cmp`,", type_name::<T>()),
                Ty::Unit,
            );
        }
        builder.order(&T::relation(None), pair.erase())
    }
}

#[diagnostic::on_unimplemented(
    message = "device code has `sum` and `product` for integers, `f32` and `f64`, not for `{Self}`",
    note = "use `fold`"
)]
pub trait Total<Group>: Num {}

#[diagnostic::do_not_recommend]
impl<T: Integer> Total<Integers> for T {}
#[diagnostic::do_not_recommend]
impl<T: Float> Total<Floats> for T {}

#[diagnostic::on_unimplemented(
    message = "device code cannot total items of `{Self}` as a `{T}`",
    note = "use `fold`"
)]
pub trait PartOf<T> {}

impl<T> PartOf<T> for T {}
impl<T> PartOf<T> for &T {}

/// The product or sum of no items.
pub fn no_total<const MULTIPLIES: bool, T: Total<Group>, Group>() -> T {
    // The standard library adds floats to the negative zero.
    if MULTIPLIES { T::ONE } else { T::ZERO.__negate() }
}

pub enum no_total {}

impl no_total {
    pub fn __trace<const MULTIPLIES: bool, T: Total<Group>, Group>(
        builder: &Builder,
        _: Callee,
        _: Sym<()>,
    ) -> Sym<T> {
        builder.constant(no_total::<MULTIPLIES, T, Group>())
    }
}

/// A total with one more item.
pub fn total<const MULTIPLIES: bool, T, Item: PartOf<T>>(_: T, _: Item) -> T {
    unreachable!()
}

pub enum total {}

impl total {
    pub fn __trace<const MULTIPLIES: bool, T, Item>(
        builder: &Builder,
        _: Callee,
        pair: Sym<(T, Item)>,
    ) -> Sym<T> {
        let op = if MULTIPLIES { BinOp::Mul } else { BinOp::Add };
        builder.binary::<T, Item, T>(op, builder.argument(pair, 0), builder.argument(pair, 1))
    }
}
