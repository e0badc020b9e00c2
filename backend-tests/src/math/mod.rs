//! `impel::math` gives the same bits everywhere. The test `math_accuracy` shows that they are good ones.

mod every_f32;
mod inputs;

use impel_core::prelude::*;
use impel_core::{Result, math};
use inputs::Real;

use crate::Case;
use crate::support::{mix, transformed};

cases![recorded_bits_of_f32, recorded_bits_of_f64, functions_are_operators];

/// For each function, a checksum of its `f32` results and one of its `f64` results.
const RECORDED: [(&str, [u32; 2]); 20] = [
    ("exp", [0x1cf3_7229, 0x6d93_9d9e]),
    ("exp2", [0xee1b_53e5, 0xd5c8_384f]),
    ("exp_m1", [0x90d4_a9b0, 0x7938_0dd0]),
    ("ln", [0xa9b5_024d, 0x0e09_9fb6]),
    ("log2", [0xd24a_a2ff, 0x65a1_0ee0]),
    ("log10", [0xda06_ea3c, 0x6747_c9a7]),
    ("ln_1p", [0xa6fd_6841, 0x2ea2_325d]),
    ("powf", [0xcb49_ba17, 0xefe7_51c3]),
    ("sin", [0x109e_d7bb, 0x916d_2ad2]),
    ("cos", [0xe8bf_7a1c, 0xdd1a_16a0]),
    ("sin_cos.0", [0x109e_d7bb, 0x916d_2ad2]),
    ("sin_cos.1", [0xe8bf_7a1c, 0xdd1a_16a0]),
    ("tan", [0x7744_8324, 0xedeb_16c9]),
    ("atan", [0xd265_f963, 0x7c81_4fa0]),
    ("atan2", [0xecd5_2293, 0x771f_b806]),
    ("asin", [0x22a1_e4b9, 0xba88_f469]),
    ("acos", [0x4408_6bcd, 0xfcf5_2641]),
    ("tanh", [0xea2e_c1d0, 0x7160_cd31]),
    ("cbrt", [0x7cce_601b, 0xacd3_edfb]),
    ("erf", [0x64c2_18c6, 0xdcb0_0441]),
];

#[device]
#[inline(always)]
#[rustfmt::skip]
fn results<T: Float>(x: T, y: T) -> [T; 20] {
    let (sine, cosine) = math::sin_cos(x);
    [
        math::exp(x), math::exp2(x), math::exp_m1(x), math::ln(x), math::log2(x), math::log10(x),
        math::ln_1p(x), math::powf(x, y), math::sin(x), math::cos(x), sine, cosine, math::tan(x),
        math::atan(x), math::atan2(x, y), math::asin(x), math::acos(x), math::tanh(x),
        math::cbrt(x), math::erf(x),
    ]
}

// These two are compiled here once, and not with each backend.
#[device]
#[inline(never)]
fn single_results((x, y): (f32, f32)) -> [f32; 20] {
    results(x, y)
}

#[device]
#[inline(never)]
fn double_results((x, y): (f64, f64)) -> [f64; 20] {
    results(x, y)
}

fn recorded_bits_of_f32<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check(exec, op!(single_results), single_results, 0)
}

fn recorded_bits_of_f64<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check(exec, op!(double_results), double_results, 1)
}

fn check<P: ExecutionPolicy, T: Real>(
    exec: &P,
    op: impl OpOn<P::System, ((T, T),), Output = [T; 20]>,
    on_host: fn((T, T)) -> [T; 20],
    column: usize,
) -> Result<()> {
    let arguments =
        [inputs::special(), inputs::hard(1), (0..2000).map(inputs::random).collect()].concat();
    let mut checksums = [0; 20];
    for (&pair, found) in arguments.iter().zip(transformed(exec, &arguments, op)?) {
        for (at, expected) in on_host(pair).into_iter().enumerate() {
            assert_eq!(found[at].word(), expected.word(), "{} of {pair:?}", RECORDED[at].0);
            checksums[at] = mix(checksums[at] ^ found[at].word());
        }
    }
    let found =
        RECORDED.iter().zip(checksums).map(|(it, found)| (it.0, it.1[column], found as u32));
    let changed = Vec::from_iter(found.filter(|(_, recorded, found)| recorded != found));
    assert!(changed.is_empty(), "as recorded, and on this platform: {changed:08x?}");
    Ok(())
}

fn functions_are_operators<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn there_and_back<P: ExecutionPolicy, T: Float>(exec: &P, x: &[T]) -> Result<Vec<T>> {
        exec.collect(exec.upload(x)?.map(op!(math::exp2)).map(op!(|x| math::log2(x))))?.to_vec()
    }
    assert_eq!(there_and_back(exec, &[-149.0f32, 0.0, 200.0])?, [-149.0, 0.0, f32::INFINITY]);
    Ok(())
}

macro_rules! checksums_of_every_f32 {
    ($($name:ident $checksum:literal,)+) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Element)]
        #[repr(u8)]
        enum Function {
            $($name),+
        }

        #[device]
        #[inline(never)]
        fn digest_of(function: Function, word: u32) -> u64 {
            let x = f32::from_bits(word);
            every_f32::digest(word, match function { $(Function::$name => math::$name(x)),+ })
        }

        pub fn large_cases<P: ExecutionPolicy>() -> Vec<Case<P>> {
            vec![$((concat!("large::math_of_every_f32::", stringify!($name)).into(), |exec| {
                check_every_f32(exec, Function::$name, $checksum)
            })),+]
        }
    };
}
every_f32::with_checksums!(checksums_of_every_f32);

fn check_every_f32<P: ExecutionPolicy>(exec: &P, function: Function, recorded: u64) -> Result<()> {
    let digests = counting(0..1u64 << 32).map(op!(|word| digest_of(function, word as u32)));
    assert_eq!(exec.reduce(digests, 0, Plus)?, recorded);
    Ok(())
}
