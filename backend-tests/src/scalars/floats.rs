//! The floats. A computed NaN may have any bits, and `min` and `max` either zero.

use impel_core::ExecutionPolicy;

use crate::Case;

/// What every float type has.
macro_rules! common {
    ($Bits:ty, $infinity:expr) => {
        use impel_core::device;

        use crate::scalars::table::{exact, flag, same, table, triples};

        const SIGN: u128 = 1 << (<$Bits>::BITS - 1);

        #[device]
        pub fn bits(value: T) -> u128 {
            value.to_bits() as u128
        }

        /// How many floats apart two are. The zeros are one apart, and NaNs are equal.
        pub fn ulps(a: u128, b: u128) -> u128 {
            let place = |bits: u128| if bits & SIGN == 0 { SIGN + bits } else { SIGN - 1 - (bits ^ SIGN) };
            match [a, b].map(|bits| bits & !SIGN > $infinity) {
                [true, true] => 0,
                [false, false] => place(a).abs_diff(place(b)),
                _ => u128::MAX,
            }
        }

        fn but_for_zeros(a: u128, b: u128) -> u128 {
            if (a | b) & !SIGN == 0 { 0 } else { ulps(a, b) }
        }

        /// Random bits cover every exponent, and the rest the sizes where most functions vary.
        fn inputs(count: u64) -> Vec<(T, T, T)> {
            let special = [T::NAN, T::INFINITY, T::MAX, T::MIN_POSITIVE, T::from_bits(1), T::from_bits(T::MIN_POSITIVE.to_bits() - 1)];
            let limits = [7, 8, 15, 16, 31, 32, 63, 64, 127, 128].map(|bits| from_f64(2f64.powi(bits)));
            let near_limits = limits.into_iter().flat_map(|limit| [limit, T::from_bits(limit.to_bits() - 1)]);
            let positive = special.into_iter().chain(near_limits).chain([0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 0.1].map(from_f64));
            let edges = Vec::from_iter(positive.flat_map(|x| [x, -x]));
            triples(&edges, &[from_f64(-0.0), from_f64(1.5), T::NAN], count, |random| {
                let scale = [0.0, 1.0, 10.0, 700.0][random.range_u32(0..4) as usize];
                let mut draw = || if scale == 0.0 { T::from_bits(random.next_u64() as $Bits) } else { from_f64(scale * (2.0 * random.uniform_f64() - 1.0)) };
                (draw(), draw(), draw())
            })
        }

        table! {
            operators(a: T, b: T, c: T) on inputs(50_000);
            bits, ulps: [a + b, a - b, a * b, a / b, a % b, a * b + c, { let mut x = a; x += b; x *= c; x -= a; x /= b; x %= c; x }]
            bits, exact: [-a, a.copysign(b), T::from_bits(a.to_bits()), if a <= b { c.clamp(a, b) } else { c }]
            bits, but_for_zeros: [a.min(b), a.max(b)]
            flag, exact: [
                a == b, a != b, a < b, a <= b, a > b, a >= b,
                a.is_nan(), a.is_finite(), a.is_infinite(), a.is_sign_positive(), a.is_sign_negative(),
            ]
            same, exact: [T::from(a.to_bits() as u8).to_bits() as u128, T::from(a.to_bits() as i8).to_bits() as u128]
        }
    };
}

macro_rules! float {
    ($module:ident, $T:ident, $Bits:ty, $infinity:expr) => {
        pub mod $module {
            type T = ::core::primitive::$T;

            fn from_f64(value: f64) -> T {
                value as T
            }

            common!($Bits, $infinity);
            crate::scalars::integers::casts_to_integers!(casts: T, T, inputs(50_000));

            table! {
                methods(a: T, b: T, c: T) on inputs(50_000);
                bits, ulps: [
                    a.floor(), a.ceil(), a.round(), a.round_ties_even(), a.trunc(), a.fract(), a.signum(), a.sqrt(),
                    a.mul_add(b, c), a.recip(), a.to_degrees(), a.to_radians(), a.div_euclid(b), a.rem_euclid(b),
                    T::MAX.hypot(b * T::EPSILON), (b * T::EPSILON).hypot(T::MIN),
                ]
                bits, exact: [a.abs(), T::from_le_bytes(a.to_be_bytes()), T::from_be_bytes(a.to_le_bytes()), T::from_ne_bytes(a.to_ne_bytes())]
                flag, exact: [a.is_normal(), a.is_subnormal()]
                super::single::bits, super::single::ulps: [a as f32]
                super::double::bits, super::double::ulps: [a as f64, f64::from(a)]
            }

            // The bounds leave a little room over what docs/operators.md records, for other hosts' libraries.
            table! {
                transcendental(a: T, b: T, c: T) on inputs(500_000);
                bits, ulps: [
                    a.exp() => 3, a.exp2() => 3, a.exp_m1() => 3, a.ln() => 2, a.ln_1p() => 3, a.log2() => 2, a.log10() => 4,
                    a.log(b) => 6, a.powf(b) => 5, a.powi(b as i32) => 1, a.cbrt() => 4, a.hypot(b) => 4,
                    a.sin() => 3, a.cos() => 3, a.tan() => 5, a.sin_cos().0 => 3, a.sin_cos().1 => 3,
                    a.asin() => 3, a.acos() => 3, a.atan() => 3, a.atan2(b) => 4,
                    a.sinh() => 5, a.cosh() => 4, a.tanh() => 4, a.atanh() => 3,
                ]
            }

            }
    };
}

macro_rules! half {
    ($T:ident, $infinity:expr) => {
        mod $T {
            type T = half::$T;

            fn from_f64(value: f64) -> T {
                T::from_f32(value as f32)
            }

            common!(u16, $infinity);

            /// Every value, each with the `f32`s at and beside the tie with its neighbour.
            fn every_value() -> Vec<(T, f32, f32)> {
                let tie = |bits: u16| {
                    T::from_bits(bits).to_f32() / 2.0
                        + T::from_bits(bits.wrapping_add(1)).to_f32() / 2.0
                };
                Vec::from_iter(
                    (0..=u16::MAX).map(|bits| (T::from_bits(bits), tie(bits), tie(bits).next_up())),
                )
            }

            table! {
                conversions(a: T, b: f32, c: f32) on every_value();
                bits, ulps: [T::from_f32(b), T::from_f32(c), T::from_f32(b * 3.0)]
                super::single::bits, super::single::ulps: [a.to_f32(), f32::from(a)]
                super::double::bits, super::double::ulps: [a.to_f64(), a.into()]
            }
        }
    };
}

float!(single, f32, u32, 0x7F80_0000);
float!(double, f64, u64, 0x7FF0_0000_0000_0000);
half!(f16, 0x7C00);
half!(bf16, 0x7F80);

pub fn cases<P: ExecutionPolicy>() -> Vec<Case<P>> {
    macro_rules! named {
        ($($T:ident: $($case:ident)+;)+) => {
            vec![$($((concat!(stringify!($T), "::", stringify!($case)).into(), $T::$case as fn(&_) -> _)),+),+]
        };
    }
    named! {
        single: operators casts methods transcendental;
        double: operators casts methods transcendental;
        f16: operators conversions;
        bf16: operators conversions;
    }
}
