//! The integers and `bool`.

use impel_core::ExecutionPolicy;

use crate::Case;
use crate::scalars::table::{exact, flag, same, table};

/// Every `as` from a number to an integer.
macro_rules! casts_to_integers {
    ($case:ident: $T:ty, $C:ty, $inputs:expr) => {
        crate::scalars::table::table! {
            $case(a: $T, b: $T, c: $C) on $inputs;
            crate::scalars::table::same, crate::scalars::table::exact: [
                a as u8 as u128, a as u16 as u128, a as u32 as u128, a as u64 as u128, a as u128, a as usize as u128,
                a as i8 as u128, a as i16 as u128, a as i32 as u128, a as i64 as u128, a as i128 as u128, a as isize as u128,
            ]
        }
    };
}
pub(crate) use casts_to_integers;

macro_rules! integer {
    ($T:ident, $sign:ident) => {
        mod $T {
            use impel_core::device;

            use crate::scalars::floats::{double, single};
            use crate::scalars::table::{exact, flag, random_bits, same, table, triples};

            type T = ::core::primitive::$T;

            /// The third operand is a shift or an exponent.
            fn inputs() -> Vec<(T, T, u32)> {
                let (root, half) = (1 << (T::BITS / 2), T::MAX / 2);
                let edges = [0, 1, 2, 3, !0, !1, T::MIN, T::MIN + 1, T::MAX, T::MAX - 1, half, half + 1, root, root - 1, !root, 0x8000u16 as T];
                let counts = [0, 1, 2, 3, T::BITS - 1, T::BITS, T::BITS + 1, 200, u32::MAX];
                triples(&edges, &counts, 20_000, |random| {
                    (random_bits(random, T::BITS) as T, random_bits(random, T::BITS) as T, random_bits(random, 8) as u8 as u32)
                })
            }

            #[device]
            fn own(value: T) -> u128 {
                value as u128
            }

            #[device]
            fn count(value: u32) -> u128 {
                value as u128
            }

            /// A `None` differs from every `Some` but one, and `is_some` is tested apart.
            #[device]
            fn option(value: Option<T>) -> u128 {
                value.unwrap_or(77) as u128
            }

            #[device]
            fn pair((value, overflowed): (T, bool)) -> u128 {
                value as u128 ^ (overflowed as u128) << 126
            }

            /// A divisor for which `a / b` does not panic.
            #[device]
            fn safe(a: T, b: T) -> T {
                if a.checked_div(b).is_some() { b } else { 1 }
            }

            table! {
                operators(a: T, b: T, c: u32) on inputs();
                own, exact: [
                    a + b, a - b, a * b, a / safe(a, b), a % safe(a, b), a / 7, a % 8, a & b, a | b, a ^ b, !a,
                    a << c, a >> c, a << b, a >> b, a << (c as i8), a >> (c as u128),
                    { let mut x = a; x += b; x *= b; x -= 3; x ^= b; x <<= c; x |= 5; x >>= 1; x &= a; x /= 3; x %= 100; x },
                ]
                flag, exact: [a == b, a != b, a < b, a <= b, a > b, a >= b]
                // Each of these is a negation to an optimiser.
                same, exact: [
                    (0 - a) as i16 as u128, (a * !0) as i16 as u128, (!a + 1) as i16 as u128, (0 - a as i64) as i16 as u128,
                    (if (a as i16) < 0 { 0 - a as i16 } else { a as i16 }) as u128, ((0 - a) as i8 >> 1) as u128,
                    ((0 - a) as u8 >> 1) as u128, ((a + b) as i8 / 3) as u128, ((a * b) as i16 >> 1) as u128, ((a ^ b) as i8 >> 2) as u128,
                ]
                single::bits, single::ulps: [a as f32]
                double::bits, double::ulps: [a as f64]
            }

            super::casts_to_integers!(casts: T, u32, inputs());

            table! {
                methods(a: T, b: T, c: u32) on inputs();
                own, exact: [
                    a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_div(b | 1), a.wrapping_rem(b | 1),
                    a.wrapping_neg(), a.wrapping_shl(c), a.wrapping_shr(c), a.wrapping_pow(c), a.pow(c),
                    a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.saturating_pow(c),
                    a.rotate_left(c), a.rotate_right(c), a.swap_bytes(), a.reverse_bits(), a.max(0).isqrt(),
                    a.min(b), a.max(b), (c as T).clamp(a.min(b), a.max(b)), a.div_euclid(safe(a, b)), a.rem_euclid(safe(a, b)),
                    T::from_le_bytes(a.to_be_bytes()), T::from_be_bytes(a.to_ne_bytes()), T::from_ne_bytes(a.to_le_bytes()),
                    T::from(a < b), (a > b).into(),
                ]
                option, exact: [
                    a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b), a.checked_rem(b),
                    a.checked_neg(), a.checked_shl(c), a.checked_shr(c), a.checked_pow(c),
                ]
                pair, exact: [a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b)]
                count, exact: [
                    a.count_ones(), a.count_zeros(), a.leading_zeros(), a.leading_ones(), a.trailing_zeros(),
                    a.trailing_ones(), a.max(1).ilog2(),
                ]
                same, exact: [a.abs_diff(b) as u128, a.to_le_bytes()[0] as u128, a.to_be_bytes()[0] as u128]
            }

            $sign!();
        }
    };
}

macro_rules! signed {
    () => {
        table! {
            sign_methods(a: T, b: T, c: u32) on inputs();
            own, exact: [-a, a.abs(), a.signum(), a.wrapping_abs(), a.saturating_abs(), a.saturating_neg(), T::from(b as i8)]
            option, exact: [a.checked_abs()]
            flag, exact: [a.is_positive(), a.is_negative()]
            same, exact: [a.unsigned_abs() as u128]
        }
    };
}

macro_rules! unsigned {
    () => {
        table! {
            sign_methods(a: T, b: T, c: u32) on inputs();
            own, exact: [a.div_ceil(safe(a, b)), a.next_power_of_two(), T::from(b as u8)]
            flag, exact: [a.is_multiple_of(b), a.is_power_of_two()]
        }
    };
}

macro_rules! integers {
    ($($T:ident $sign:ident),+) => {
        $(integer!($T, $sign);)+

        pub fn cases<P: ExecutionPolicy>() -> Vec<Case<P>> {
            let mut cases: Vec<Case<P>> = vec![("bool".into(), booleans)];
            $(
                let tables = [("operators", $T::operators as fn(&_) -> _), ("casts", $T::casts), ("methods", $T::methods), ("sign_methods", $T::sign_methods)];
                cases.extend(tables.map(|(name, case)| (format!("{}::{name}", stringify!($T)), case)));
            )+
            cases
        }
    };
}

integers! {
    u8 unsigned, u16 unsigned, u32 unsigned, u64 unsigned, u128 unsigned, usize unsigned,
    i8 signed, i16 signed, i32 signed, i64 signed, i128 signed, isize signed
}

table! {
    booleans(a: bool, b: bool, c: bool) on crate::scalars::table::triples(&[false, true], &[false, true], 0, |_| unreachable!());
    flag, exact: [!a, a & b, a | b, a ^ b, a && b || c, a == b, a != b, a < b, a <= b, a > b, a >= b, a.then_some(b).unwrap_or(c)]
    same, exact: [a as i8 as u128, a as u64 as u128, a as i128 as u128, f32::from(a).to_bits() as u128]
}
