//! `Ordering`, and the methods that give one.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::num::Wrapping;

use impel_macros::{own_device as device, twins};

use super::intrinsic::order;
use crate::element::relation::{Compare, UNORDERED, which};
use crate::element::{DeviceValue, Integer, Owned, for_each_tuple};

#[device]
fn with_sign(number: i8) -> Ordering {
    match number {
        ..0 => Less,
        0 => Equal,
        _ => Greater,
    }
}

#[twins]
pub trait Comparisons: DeviceValue + Sized {
    fn cmp(&self, other: &Self) -> Ordering
    where
        Self: Compare<which::Ord>,
    {
        with_sign(order::<which::Ord, Self>(self, other))
    }

    fn partial_cmp(&self, other: &Self) -> Option<Ordering>
    where
        Self: Compare<which::PartialOrd>,
    {
        let number = order::<which::PartialOrd, Self>(self, other);
        (number != UNORDERED).then_some(with_sign(number))
    }
}

impl<T: DeviceValue> Comparisons for T {}

/// Not for a user's own types, which may have methods of these names.
#[twins]
pub trait Extremes: Owned + PartialOrd + Compare<which::PartialOrd> {
    fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    fn max(self, other: Self) -> Self {
        if other < self { self } else { other }
    }
}

impl Extremes for char {}
impl<T: Integer> Extremes for Wrapping<T> {}
impl<T: DeviceValue + Ord + Compare<which::PartialOrd>> Extremes for Option<T> {}
impl<T: DeviceValue + Ord + Compare<which::PartialOrd>, const N: usize> Extremes for [T; N] {}

macro_rules! tuple {
    ($($T:ident $i:tt),+) => {
        impl<$($T: DeviceValue + Ord + Compare<which::PartialOrd>),+> Extremes for ($($T,)+) {}
    };
}
for_each_tuple!(tuple);

macro_rules! floats {
    ($($Trait:ident $T:ident $Signed:ident),+) => {$(
        #[twins]
        pub trait $Trait {
            fn total_cmp(self: &$T, other: &$T) -> Ordering {
                let ordinal = |number: $T| match number.to_bits() as $Signed {
                    bits @ ..0 => bits ^ $Signed::MAX,
                    bits => bits,
                };
                ordinal(*self).cmp(&ordinal(*other))
            }
        }

        impl $Trait for $T {}
    )+};
}
floats!(Singles f32 i32, Doubles f64 i64);

#[twins]
pub trait Orderings {
    fn is_eq(self: Ordering) -> bool {
        self == Equal
    }

    fn is_ne(self: Ordering) -> bool {
        self != Equal
    }

    fn is_lt(self: Ordering) -> bool {
        self == Less
    }

    fn is_le(self: Ordering) -> bool {
        self != Greater
    }

    fn is_gt(self: Ordering) -> bool {
        self == Greater
    }

    fn is_ge(self: Ordering) -> bool {
        self != Less
    }

    fn reverse(self: Ordering) -> Ordering {
        with_sign(-(self as i8))
    }

    fn then(self: Ordering, next: Ordering) -> Ordering {
        if self == Equal { next } else { self }
    }

    fn then_with<F: FnOnce() -> Ordering>(self: Ordering, next: F) -> Ordering {
        if self == Equal { next() } else { self }
    }
}

impl Orderings for Ordering {}
