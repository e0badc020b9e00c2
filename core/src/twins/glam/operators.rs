//! The standard library's traits.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use impel_macros::twins;

use super::for_each_vector;
use crate::trace::overload::{Binary, Overload, Trace, which};
use crate::trace::{Member, Sym};

/// The operators that work field by field. The `%` of a SIMD `Vec4` does not.
pub trait Arithmetic: Binary {}

macro_rules! mark {
    ($($Which:ident)+) => { $(impl Arithmetic for which::$Which {})+ };
}
mark!(Add Sub Mul Div AddAssign SubAssign MulAssign DivAssign);

/// One `impl` serves all eight operators. As twins, with references, there would be hundreds to compile.
macro_rules! arithmetic {
    ($V:ident $T:ident $N:literal: $($A:ty, $B:ty => $are_vectors:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<W: Arithmetic> Overload<W, $B> for $A {
            type Output = $V;

            const TRACE: Trace = |builder, sides, _| {
                let field = |side: usize, at| -> Sym<$T> {
                    if $are_vectors[side] { builder.member(sides[side], Member::Nth(at)) } else { sides[side].retype() }
                };
                let fields: [Sym<()>; $N] = std::array::from_fn(|at| builder.binary(W::OP, field(0, at), field(1, at)));
                let result = builder.tuple::<$V>(&fields);
                if W::ASSIGNS { builder.assign(sides[0].retype(), result) } else { result.erase() }
            };
        }
    )+};
}

/// Repeats a type once for each field.
macro_rules! of_field {
    ($field:ident, $T:ty) => {
        $T
    };
}

macro_rules! traits {
    ($V:ident $T:ident $N:literal: $($c:ident $i:literal),+) => {
        arithmetic! { $V $T $N:
            $V, $V => [true, true]; $V, &$V => [true, true]; &$V, $V => [true, true]; &$V, &$V => [true, true];
            $V, $T => [true, false]; $V, &$T => [true, false]; &$V, $T => [true, false]; &$V, &$T => [true, false];
            $T, $V => [false, true]; $T, &$V => [false, true]; &$T, $V => [false, true]; &$T, &$V => [false, true];
        }

        #[twins]
        impl Neg for $V {
            type Output = Self;

            fn neg(self) -> Self {
                $V::new($(-self.$c),+)
            }
        }

        #[twins]
        impl Index<usize> for $V {
            type Output = $T;

            fn index(&self, index: usize) -> &$T {
                match index {
                    $($i => &self.$c,)+
                    _ => panic!("index out of bounds"),
                }
            }
        }

        #[twins]
        impl IndexMut<usize> for $V {
            fn index_mut(&mut self, index: usize) -> &mut $T {
                match index {
                    $($i => &mut self.$c,)+
                    _ => panic!("index out of bounds"),
                }
            }
        }

        #[twins]
        impl Default for $V {
            fn default() -> Self {
                $V::ZERO
            }
        }

        conversions!($V, [$T; $N], [$($c),+]: $($c)+);
        conversions!($V, ($(of_field!($c, $T)),+), ($($c),+): $($c)+);
    };
}

/// `$fields` serves as a pattern and as an expression.
macro_rules! conversions {
    ($V:ident, $Other:ty, $fields:tt: $($c:ident)+) => {
        #[twins]
        impl From<$Other> for $V {
            fn from($fields: $Other) -> Self {
                $V::new($($c),+)
            }
        }

        #[twins]
        impl From<$V> for $Other {
            fn from(vector: $V) -> Self {
                $(let $c = vector.$c;)+
                $fields
            }
        }
    };
}

for_each_vector!(traits);
