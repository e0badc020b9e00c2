//! The functions of the standard library's numbers that device code may call.

use crate::{ScalarTy, Ty};

/// Calls a macro with each group of methods: its class, its signature, and the names.
macro_rules! with_methods {
    ($action:ident) => {
        $action! {
            Int (Own) -> Own: wrapping_neg swap_bytes reverse_bits isqrt;
            Int (Own) -> U32: count_ones count_zeros leading_zeros leading_ones trailing_zeros trailing_ones ilog2;
            Int (Own) -> Optional: checked_neg;
            Int (Own, Own) -> Own: wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem
                saturating_add saturating_sub saturating_mul;
            Int (Own, Own) -> Optional: checked_add checked_sub checked_mul checked_div checked_rem;
            Int (Own, Own) -> WithFlag: overflowing_add overflowing_sub overflowing_mul;
            Int (Own, Own) -> Unsigned: abs_diff;
            Int (Own, U32) -> Own: wrapping_shl wrapping_shr wrapping_pow saturating_pow pow rotate_left rotate_right;
            Int (Own, U32) -> Optional: checked_shl checked_shr checked_pow;
            Signed (Own) -> Own: wrapping_abs saturating_abs saturating_neg;
            Signed (Own) -> Optional: checked_abs;
            Signed (Own) -> Unsigned: unsigned_abs;
            Signed (Own) -> Bool: is_positive is_negative;
            Unsigned (Own) -> Own: next_power_of_two;
            Unsigned (Own) -> Bool: is_power_of_two;
            Unsigned (Own, Own) -> Own: div_ceil;
            Unsigned (Own, Own) -> Bool: is_multiple_of;
            SignedOrFloat (Own) -> Own: abs signum;
            IntOrFloat (Own, Own) -> Own: div_euclid rem_euclid;
            IntOrFloat (Own) -> Bytes: to_le_bytes to_be_bytes to_ne_bytes;
            IntOrFloat (Bytes) -> Own: from_le_bytes from_be_bytes from_ne_bytes;
            Float (Own) -> Own: floor ceil round round_ties_even trunc fract sqrt recip to_degrees to_radians
                exp exp2 exp_m1 ln ln_1p log2 log10 cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh;
            Float (Own) -> Bool: is_normal is_subnormal;
            Float (Own) -> Pair: sin_cos;
            Float (Own, Own) -> Own: powf log hypot atan2;
            Float (Own, I32) -> Own: powi;
            Float (Own, Own, Own) -> Own: mul_add;
            AnyFloat (Own) -> Bool: is_nan is_finite is_infinite is_sign_positive is_sign_negative;
            AnyFloat (Own) -> Unsigned: to_bits;
            AnyFloat (Unsigned) -> Own: from_bits;
            AnyFloat (Own, Own) -> Own: copysign;
            Half (Own) -> F32: to_f32;
            Half (Own) -> F64: to_f64;
            Half (F32) -> Own: from_f32;
            Number (Own, Own) -> Own: min max;
            Number (Own, Own, Own) -> Own: clamp;
        }
    };
}
#[cfg(feature = "evaluate")]
pub(crate) use with_methods;

macro_rules! define {
    ($($class:ident ($($parameter:ident),+) -> $result:ident: $($name:ident)+;)+) => {
        /// A method or associated function of a number, under the standard library's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[expect(non_camel_case_types, missing_docs, reason = "the names are Rust's")]
        pub enum Method {
            $($($name,)+)+
        }

        impl Method {
            /// Every one.
            pub const ALL: &[Self] = &[$($(Self::$name,)+)+];

            /// Its name in Rust.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$name => stringify!($name),)+)+
                }
            }

            /// The types that have it, and what it takes and gives.
            pub fn signature(self) -> Signature {
                match self {
                    $($(Self::$name)|+ => Signature {
                        class: Class::$class,
                        parameters: &[$(Role::$parameter),+],
                        result: Role::$result,
                    },)+
                }
            }
        }
    };
}
with_methods!(define);

impl Method {
    /// The one with this name in Rust.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|method| method.name() == name)
    }
}

/// The type of a [`Method`].
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The number types that have it.
    pub class: Class,
    /// What it takes, `self` first.
    pub parameters: &'static [Role],
    /// What it gives.
    pub result: Role,
}

/// A set of number types. `Float` is `f32` and `f64`, `Half` the 16-bit floats, and `AnyFloat` all four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Class {
    Int,
    Signed,
    Unsigned,
    SignedOrFloat,
    IntOrFloat,
    Float,
    Half,
    AnyFloat,
    Number,
}

impl Class {
    /// Whether the set has this type.
    pub fn contains(self, ty: ScalarTy) -> bool {
        use Class::*;
        match ty {
            ScalarTy::Bool => false,
            ScalarTy::Int { signed: true, .. } => {
                matches!(self, Int | Signed | SignedOrFloat | IntOrFloat | Number)
            }
            ScalarTy::Int { .. } => matches!(self, Int | Unsigned | IntOrFloat | Number),
            ScalarTy::F16 | ScalarTy::Bf16 => matches!(self, Half | AnyFloat | Number),
            _ => matches!(self, SignedOrFloat | IntOrFloat | Float | AnyFloat | Number),
        }
    }
}

/// A type in a [`Signature`], in terms of the number type `T` whose method it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the others are Rust's")]
pub enum Role {
    /// `T`.
    Own,
    /// The unsigned integer of `T`'s size.
    Unsigned,
    /// The array of `T`'s bytes.
    Bytes,
    /// `Option<T>`, which is a flag and then a `T` that is zero without it.
    Optional,
    /// `(T, bool)`.
    WithFlag,
    /// `(T, T)`.
    Pair,
    Bool,
    U32,
    I32,
    F32,
    F64,
}

impl Role {
    /// Whether it means `ty`, for a method of `own`.
    pub fn admits(self, own: ScalarTy, ty: &Ty) -> bool {
        let is = |scalar| *ty == Ty::Scalar(scalar);
        let has = |fields: [ScalarTy; 2]| {
            let fields = fields.map(Ty::Scalar);
            matches!(ty, Ty::Record(_)) && ty.parts().map(|(_, part)| part).eq(&fields)
        };
        match self {
            Self::Own => is(own),
            Self::Unsigned => is(ScalarTy::unsigned(own.size())),
            Self::Bytes => *ty == Ty::Array(Ty::Scalar(ScalarTy::unsigned(1)).into(), own.size()),
            Self::Optional => has([ScalarTy::Bool, own]),
            Self::WithFlag => has([own, ScalarTy::Bool]),
            Self::Pair => has([own, own]),
            Self::Bool => is(ScalarTy::Bool),
            Self::U32 => is(ScalarTy::unsigned(4)),
            Self::I32 => is(ScalarTy::Int { bits: 32, signed: true }),
            Self::F32 => is(ScalarTy::F32),
            Self::F64 => is(ScalarTy::F64),
        }
    }
}
