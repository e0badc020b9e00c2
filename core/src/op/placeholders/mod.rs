//! Short operators written as expressions over `_1` to `_8`.
//!
//! `_1` and `_2` are an operator's arguments. When its one argument is a tuple, they are that
//! tuple's fields. Integer arithmetic wraps and shifts are masked, in debug builds too; division
//! by zero is a fault. A number on the left needs its type: `2.0f32 * _1`, or `val(2.0) * _1`.
//!
//! ```
//! # use impel_core as impel;
//! use impel::placeholders::{_1, _2, val};
//! use impel::prelude::*;
//!
//! let (k, mut out) = (10, [0; 2]);
//! Seq.transform(zip((&[1, 2], &[3, 4])), &mut out, _1 * val(k) + _2)?;
//! assert_eq!(out, [13, 24]);
//! # Ok::<(), impel::Error>(())
//! ```

pub(crate) mod node;

use node::{
    Argument, Binary, Complement, Divide, GreaterOrEqual, GreaterThan, LessOrEqual, LessThan,
    Logic, Negate, NotEqual, Operand, Remainder, ShiftLeft, ShiftRight, binary,
};

use super::capture::Copied;
use super::compose::Then;
use super::named::{BitAnd, BitOr, BitXor, Equal, Minus, Plus, Times};
use crate::Element;

/// A placeholder expression, which is an operator on every system.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::placeholders::_1;
///
/// assert_eq!(Seq.count_if(counting(0..10), _1.lt(2).or(_1.ge(7)))?, 5);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Expr<Node>(Node);

macro_rules! placeholders {
    ($($name:ident $index:literal),+) => {$(
        #[doc = concat!("The argument, or the field, at position ", $index, ".")]
        ///
        /// ```
        /// # use impel_core::{self as impel, placeholders::*, prelude::*};
        /// let rows = vec![(0, 1, 2, 3, 4, 5, 6, 7)];
        #[doc = concat!("assert_eq!(Seq.reduce(rows.map(", stringify!($name), "), 0, Plus)?, ", $index, ");")]
        /// # Ok::<(), impel::Error>(())
        /// ```
        pub const $name: Expr<Argument<$index>> = Expr(Argument);
    )+};
}
placeholders!(_1 0, _2 1, _3 2, _4 3, _5 4, _6 5, _7 6, _8 7);

/// A value in an expression. It is a kernel argument, so changing it compiles nothing.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::placeholders::{_1, val};
///
/// assert_eq!(Seq.reduce(counting(1..4).map(val(12) / _1), 0, Plus)?, 22);
/// # Ok::<(), impel::Error>(())
/// ```
pub fn val<T: Element>(value: T) -> Expr<Copied<T>> {
    Expr(Copied(value))
}

macro_rules! on_the_left {
    ($Trait:ident $method:ident $Op:ident: $($t:ty),+) => {$(
        impl<R> std::ops::$Trait<Expr<R>> for $t {
            type Output = Expr<Binary<$Op, Copied<$t>, R>>;

            fn $method(self, right: Expr<R>) -> Self::Output {
                binary($Op, Copied(self), right.0)
            }
        }
    )+};
}

macro_rules! overloads {
    ($($Trait:ident $method:ident $Op:ident),+) => {$(
        impl<L, R: Operand> std::ops::$Trait<R> for Expr<L> {
            type Output = Expr<Binary<$Op, L, R::Node>>;

            fn $method(self, right: R) -> Self::Output {
                binary($Op, self.0, right.into_node())
            }
        }
        on_the_left!($Trait $method $Op: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);
    )+};
}
overloads! {
    Add add Plus, Sub sub Minus, Mul mul Times, Div div Divide, Rem rem Remainder,
    BitAnd bitand BitAnd, BitOr bitor BitOr, BitXor bitxor BitXor, Shl shl ShiftLeft, Shr shr ShiftRight
}

impl<E> std::ops::Neg for Expr<E> {
    type Output = Expr<Then<E, Negate>>;

    fn neg(self) -> Self::Output {
        Expr(Then(self.0, Negate))
    }
}

impl<E> std::ops::Not for Expr<E> {
    type Output = Expr<Then<E, Complement>>;

    fn not(self) -> Self::Output {
        Expr(Then(self.0, Complement))
    }
}

macro_rules! comparisons {
    ($($method:ident $Op:ident $sign:literal),+) => {$(
        #[doc = concat!("`self ", $sign, " right`.")]
        ///
        /// ```
        /// # use impel_core::{self as impel, placeholders::*, prelude::*};
        #[doc = concat!("let count = Seq.count_if(counting(0..10), _1.", stringify!($method), "(3))?;")]
        #[doc = concat!("assert_eq!(count, (0..10).filter(|&x| x ", $sign, " 3).count());")]
        /// # Ok::<(), impel::Error>(())
        /// ```
        pub fn $method<R: Operand>(self, right: R) -> Expr<Binary<$Op, L, R::Node>> {
            binary($Op, self.0, right.into_node())
        }
    )+};
}

/// The operators that Rust cannot overload.
impl<L> Expr<L> {
    comparisons! {
        eq Equal "==", ne NotEqual "!=", lt LessThan "<", le LessOrEqual "<=", gt GreaterThan ">", ge GreaterOrEqual ">="
    }

    /// `self && right`, which evaluates `right` only if it must.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// use impel::placeholders::_1;
    ///
    /// assert_eq!(Seq.count_if(&[0, 2, 9], _1.ne(0).and((8i32 / _1).gt(0)))?, 1);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn and<R: Operand>(self, right: R) -> Expr<Logic<false, L, R::Node>> {
        Expr(Logic(self.0, right.into_node()))
    }

    /// `self || right`, which evaluates `right` only if it must.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// use impel::placeholders::_1;
    ///
    /// assert!(Seq.all_of(&[0, 2, 4], _1.eq(0).or((8i32 % _1).eq(0)))?);
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn or<R: Operand>(self, right: R) -> Expr<Logic<true, L, R::Node>> {
        Expr(Logic(self.0, right.into_node()))
    }
}
