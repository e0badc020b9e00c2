//! The named operators. Integer arithmetic wraps, in debug builds too. Arithmetic and the bit operators
//! take tuples and arrays field by field.
//!
//! ```
//! # use impel_core as impel;
//! use impel::{ops::BitXor, prelude::*};
//!
//! assert_eq!(Seq.reduce(&[0b110, 0b011], 0, BitXor)?, 0b101);
//! assert_eq!(Seq.reduce_unseeded(&[f32::NAN, 2.0, 1.0], Min)?, Some(1.0));
//! # Ok::<(), impel::Error>(())
//! ```

use impel_ir::BinOp;

use super::fieldwise::Fieldwise;
use crate::Ordered;
use crate::element::relation::which;

/// Defines an operator on two `T`s by its host form and its trace.
macro_rules! binary_operator {
    (
        $(#[$doc:meta])*
        $Name:ident $(is $exact:ident)? $((fieldwise: $fieldwise:ident))? $((descending: $descending:literal))?: [$($bound:tt)+] -> $Output:ty,
        |$a:ident, $b:ident| $host:expr,
        |$builder:ident| $trace:expr
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $Name;

        impl<T: $($bound)+> $crate::Op<(T, T)> for $Name {
            const SEALED: $crate::sealed::Sealed = $crate::sealed::Sealed;
            $(const EXACT: Option<$crate::op::Exact> = if T::__IS_INTEGER { Some($crate::op::Exact::$exact) } else { None };)?
            $(const FIELDWISE: Option<BinOp> = Some(BinOp::$fieldwise);)?
            type Output = $Output;
            $(
                const RADIX: Option<$crate::op::order::Radix> = $crate::op::order::Radix::of(T::__ORDER_BYTES, $descending);

                #[inline(always)]
                fn order_bits((first, _): (T, T)) -> u128 {
                    first.__order_bits()
                }
            )?

            #[inline(always)]
            unsafe fn apply(&self, ($a, $b): (T, T)) -> $Output {
                $host
            }

            fn trace(&self, $builder: &$crate::trace::Builder, pair: $crate::trace::Sym<(T, T)>) -> $crate::trace::Sym<$Output> {
                let ($a, $b) = $builder.pair(pair);
                $trace
            }
        }

        impl<S, T: $($bound)+> $crate::OpOn<S, (T, T)> for $Name {
            const SEALED: $crate::sealed::Sealed = $crate::sealed::Sealed;
        }
    };
}
pub(crate) use binary_operator;

binary_operator! {
    /// `a + b`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// assert_eq!(Seq.reduce(&[200u8, 100], 0, Plus)?, 44);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[doc(alias = "Sum")]
    Plus is Plus (fieldwise: Add): [Fieldwise<Plus>] -> T, |a, b| T::combine(a, b), |builder| builder.fieldwise(BinOp::Add, a, b)
}
binary_operator! {
    /// `a - b`. It is not associative, so it does not suit scans or reductions.
    Minus: [Fieldwise<Minus>] -> T, |a, b| T::combine(a, b), |builder| builder.fieldwise(BinOp::Sub, a, b)
}
binary_operator! {
    /// `a * b`.
    #[doc(alias = "multiplies")]
    Times is Times (fieldwise: Mul): [Fieldwise<Times>] -> T, |a, b| T::combine(a, b), |builder| builder.fieldwise(BinOp::Mul, a, b)
}
binary_operator! {
    /// The smaller, or the first of two that tie. A NaN loses to any number.
    #[doc(alias = "minimum")]
    Min is Min: [Ordered] -> T,
    |a, b| if b.__precedes::<true>(a) { b } else { a },
    |builder| builder.select(builder.precedes(b, a, true), b, a)
}
binary_operator! {
    /// The larger, or the first of two that tie. A NaN loses to any number.
    #[doc(alias = "maximum")]
    Max is Max: [Ordered] -> T,
    |a, b| if a.__precedes::<false>(b) { b } else { a },
    |builder| builder.select(builder.precedes(a, b, false), b, a)
}
binary_operator! {
    /// `a & b`, of integers or `bool`s.
    #[doc(alias = "bit_and", alias = "logical_and")]
    BitAnd is BitAnd (fieldwise: BitAnd): [Fieldwise<BitAnd>] -> T, |a, b| T::combine(a, b), |builder| builder.fieldwise(BinOp::BitAnd, a, b)
}
binary_operator! {
    /// `a | b`, of integers or `bool`s.
    #[doc(alias = "bit_or", alias = "logical_or")]
    BitOr is BitOr (fieldwise: BitOr): [Fieldwise<BitOr>] -> T, |a, b| T::combine(a, b), |builder| builder.fieldwise(BinOp::BitOr, a, b)
}
binary_operator! {
    /// `a ^ b`, of integers or `bool`s.
    #[doc(alias = "bit_xor")]
    BitXor is BitXor (fieldwise: BitXor): [Fieldwise<BitXor>] -> T, |a, b| T::combine(a, b), |builder| builder.fieldwise(BinOp::BitXor, a, b)
}
binary_operator! {
    /// Whether `a` comes before `b` in the order of [`Ordered`], where NaNs come last.
    Less (descending: false): [Ordered] -> bool, |a, b| a.__precedes::<true>(b), |builder| builder.precedes(a, b, true)
}
binary_operator! {
    /// The mirror of [`Less`], so NaNs come first.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// let mut items = [1, 3, 2];
    /// Seq.sort_by(&mut items, impel::ops::Greater)?;
    /// assert_eq!(items, [3, 2, 1]);
    /// # Ok::<(), impel::Error>(())
    /// ```
    Greater (descending: true): [Ordered] -> bool, |a, b| b.__precedes::<true>(a), |builder| builder.precedes(b, a, true)
}
binary_operator! {
    /// `a == b`, so a NaN equals nothing.
    #[doc(alias = "equal_to")]
    Equal: [Ordered] -> bool, |a, b| a == b, |builder| builder.holds(which::PartialEq, BinOp::Eq, a, b)
}
