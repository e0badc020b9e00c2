use impel_backend_tests::{assert_same, mix, random};
use impel_core::prelude::*;
use impel_core::{Error, Result};
use impel_vulkan::VulkanPar;

crate::cases!(
    hard_cases_round_as_on_the_host,
    inverse_hyperbolics_are_accurate,
    constants_fold_as_on_the_host,
    a_long_loop_is_right_or_refused
);

/// Operands whose results are near ties, cancel, or are subnormal, where random ones seldom are.
macro_rules! check_rounding {
    ($gpu:ident, $T:ident, $Bits:ident) => {{
        let inputs = random(200_000, |bits| {
            let (more, nudge) = (mix(bits), |x: $T, by: u64| {
                $T::from_bits(x.to_bits().wrapping_add(by as $Bits % 3).wrapping_sub(1))
            });
            // Few bits make exact results and ties likely.
            let number = |bits: u64| {
                $T::from_bits(
                    ($T::to_bits(1.0) | bits as $Bits >> $Bits::BITS - $T::MANTISSA_DIGITS + 1)
                        & !0 << (more % 2 * (bits % 50)) as u32 % $T::MANTISSA_DIGITS,
                )
            };
            let scale =
                [1.0, 2.0, $T::MIN_POSITIVE, $T::MIN_POSITIVE * $T::EPSILON * 16.0, $T::MAX / 3.0]
                    [(more >> 8) as usize % 5];
            let (a, b) = (number(bits), number(more));
            match (more >> 16) % 4 {
                0 => (nudge(a * a, bits) * scale, b, a),
                1 => (nudge(a * b, bits) * scale, b, scale * $T::EPSILON * $T::EPSILON),
                2 => (a * scale, b, -nudge(a * scale * b, bits)),
                _ => (a, b * scale, -scale * number(mix(more)) / (1u64 << bits % 60) as $T),
            }
        });
        #[device]
        fn results((a, b, c): ($T, $T, $T)) -> [$Bits; 4] {
            [a / b, a.sqrt(), a.mul_add(b, c), a % c]
                .map(|x| if x.is_nan() { 0 } else { x.to_bits() })
        }
        let found = $gpu.collect($gpu.upload(&inputs)?.map(op!(results)))?.to_vec()?;
        assert_same(&found, &Vec::from_iter(inputs.into_iter().map(results)));
    }};
}

fn hard_cases_round_as_on_the_host(gpu: &VulkanPar) -> Result<()> {
    check_rounding!(gpu, f32, u32);
    check_rounding!(gpu, f64, u64);
    Ok(())
}

/// The suite leaves these two out, since std's own are not accurate everywhere. In `f64` they are, for any `f32`.
fn inverse_hyperbolics_are_accurate(gpu: &VulkanPar) -> Result<()> {
    let near_one = (0..1000).map(|step| f32::from_bits(1f32.to_bits() + step * step));
    let inputs = Vec::from_iter(
        near_one
            .chain([0.0, -0.0, f32::INFINITY, f32::MAX])
            .chain(random(20_000, |bits| f32::from_bits(bits as u32))),
    );
    let found =
        gpu.collect(gpu.upload(&inputs)?.map(op!(|x: f32| [x.asinh(), x.acosh()])))?.to_vec()?;
    for (x, found) in inputs.into_iter().map(f64::from).zip(found) {
        for (found, expected) in found.into_iter().zip([x.asinh() as f32, x.acosh() as f32]) {
            let is_near = found.to_bits().abs_diff(expected.to_bits()) <= 3;
            assert!(
                is_near || found.is_nan() && expected.is_nan(),
                "{found} is not {expected}, of {x}"
            );
        }
    }
    Ok(())
}

/// Where an operand is a literal, the kernels' library takes its branches while the kernel is written.
fn constants_fold_as_on_the_host(gpu: &VulkanPar) -> Result<()> {
    #[device]
    fn results(x: i32) -> ([i128; 12], [f64; 10]) {
        let or_seven = |option: Option<i32>| option.unwrap_or(7) as i128;
        let whole = [
            or_seven(x.checked_div(0)),
            or_seven(x.checked_shl(40)),
            or_seven(i32::MAX.checked_add(1)),
            or_seven(i32::MIN.checked_rem(-1)),
            or_seven(i32::MIN.checked_abs()),
            100i8.saturating_mul(-3) as i128,
            (x as i128) << 100 >> 70,
            -7i128 / 2 + (-7i64).rem_euclid(3) as i128,
            1u8.next_power_of_two() as i128 + 0u16.leading_zeros() as i128,
            1e30f64 as i128,
            (-1f32).sqrt() as i128 + -1e10f32 as i16 as i128,
            0x1234_5678i32.swap_bytes().rotate_left(4) as i128,
        ];
        let zero = 0f64;
        (
            whole,
            [
                1.0 / zero,
                zero / 3.0,
                7.5 % 2.0,
                2f64.sqrt(),
                zero.sqrt(),
                0.1f64.mul_add(10.0, -1.0),
                (-0.3f64).ceil(),
                0u128 as f64,
                -zero + 0.0,
                x as f64 * 0.0,
            ],
        )
    }
    let bits = |(whole, floats): ([i128; 12], [f64; 10])| (whole, floats.map(f64::to_bits));
    assert_eq!(bits(gpu.collect(constant(-5, 1).map(op!(results)))?.get(0)?), bits(results(-5)));
    Ok(())
}

fn a_long_loop_is_right_or_refused(gpu: &VulkanPar) -> Result<()> {
    #[device]
    fn stir(rounds: u64) -> u64 {
        (0..rounds).fold(0, |state, round| mix(state ^ round))
    }
    let run = |rounds| gpu.collect(constant(rounds, 1).map(op!(stir)))?.get(0);
    match run(100_000) {
        Err(Error::Unsupported(words)) => assert!(words.contains("lavapipe")),
        outcome => assert_eq!(outcome?, stir(100_000)),
    }
    assert_eq!(run(60_000)?, stir(60_000));
    Ok(())
}
