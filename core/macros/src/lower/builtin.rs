//! The standard library's methods and associated functions that device code may call, under the
//! class of types that has them. The classes are traits in core's `op/builtin.rs`.

const CLASSES: &[(&str, &str)] = &[
    (
        "Int",
        "wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem wrapping_neg wrapping_shl wrapping_shr \
         wrapping_pow saturating_add saturating_sub saturating_mul saturating_pow checked_add checked_sub \
         checked_mul checked_div checked_rem checked_neg checked_shl checked_shr checked_pow overflowing_add \
         overflowing_sub overflowing_mul count_ones count_zeros leading_zeros leading_ones trailing_zeros \
         trailing_ones rotate_left rotate_right swap_bytes reverse_bits pow abs_diff ilog2 isqrt",
    ),
    (
        "Signed",
        "wrapping_abs saturating_abs saturating_neg checked_abs unsigned_abs is_positive is_negative",
    ),
    ("Unsigned", "div_ceil is_multiple_of is_power_of_two next_power_of_two"),
    ("SignedOrFloat", "abs signum"),
    (
        "IntOrFloat",
        "div_euclid rem_euclid to_le_bytes to_be_bytes to_ne_bytes from_le_bytes from_be_bytes from_ne_bytes",
    ),
    (
        "Float",
        "floor ceil round round_ties_even trunc fract sqrt mul_add recip to_degrees to_radians is_normal \
         is_subnormal powi powf exp exp2 exp_m1 ln ln_1p log log2 log10 cbrt hypot sin cos tan sin_cos asin acos \
         atan atan2 sinh cosh tanh asinh acosh atanh",
    ),
    (
        "AnyFloat",
        "to_bits from_bits is_nan is_finite is_infinite is_sign_positive is_sign_negative copysign",
    ),
    ("Half", "to_f32 to_f64 from_f32"),
    ("Extremes", "min max clamp"),
    ("Primitive", "from into"),
    ("Bool", "then_some"),
    ("Optional", "is_some is_none unwrap expect unwrap_or or"),
    ("Ranged", "contains"),
    ("Items", "len is_empty swap"),
];

/// How the built-in method takes its receiver.
pub fn passing_of(name: &str) -> &'static str {
    match name {
        "swap" | "iter_mut" => "Exclusive",
        "len" | "is_empty" | "iter" | "is_some" | "is_none" | "contains" => "Shared",
        _ => "ByValue",
    }
}

/// `Nothing` for a name that only a `#[device] impl` can have.
pub fn class_of(name: &str) -> &'static str {
    let class = CLASSES.iter().find(|(_, names)| names.split(' ').any(|listed| listed == name));
    class.map_or("Nothing", |(class, _)| class)
}
