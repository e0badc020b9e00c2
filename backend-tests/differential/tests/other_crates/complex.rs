//! num-complex's `Complex`.

use impel_core::prelude::*;
use libtest_mimic::Failed;
use num_complex::{Complex, Complex32, Complex64};

use crate::backends::Case;
use crate::{check, numbers};

pub fn cases<P: ExecutionPolicy>() -> Vec<Case<P>> {
    vec![("complex32", singles), ("complex64", doubles), ("complex_as_elements", as_elements)]
}

macro_rules! case {
    ($name:ident: $C:ident $T:ident) => {
        fn $name<P: ExecutionPolicy>(exec: &P) -> Result<(), Failed> {
            #[device]
            fn exact([a, b]: [$C; 2]) -> ([$C; 31], [$C; 8], [$T; 2], [bool; 4]) {
                let (s, mut changed) = (b.im, [a; 8]);
                changed[0] += b;
                changed[1] -= &b;
                changed[2] *= b;
                changed[3] /= b;
                changed[4] += s;
                changed[5] -= s;
                changed[6] *= &s;
                changed[7] /= changed[7].re;
                let results = [
                    a + b,
                    a - b,
                    a * b,
                    a / b,
                    a + s,
                    a - s,
                    a * s,
                    a / s,
                    s + a,
                    s - a,
                    s * a,
                    s / a,
                    -a,
                    &a - b,
                    a / &b,
                    &a / &b,
                    &a / s,
                    a - &s,
                    &a / &s,
                    s - &a,
                    &s / a - (&s - &b),
                    a.conj(),
                    a.inv(),
                    a.scale(s),
                    a.unscale(s),
                    Complex::new(s, a.re),
                    $C::i(),
                    $C::I,
                    $C::default(),
                    $C::from(s),
                    s.into(),
                ];
                (
                    results,
                    changed,
                    [a.norm_sqr(), a.l1_norm()],
                    [a.is_nan(), a.is_finite(), a == a.conj(), a != b],
                )
            }
            #[device]
            fn transcendental([a, b]: [$C; 2]) -> [$C; 5] {
                let (r, theta) = b.to_polar();
                [
                    $C::new(a.norm(), a.arg()),
                    $C::new(r, theta),
                    a.exp(),
                    $C::cis(a.re),
                    $C::from_polar(a.re, a.im),
                ]
            }
            let inputs =
                Vec::from_iter(numbers().map(|[a, b, c, d]| [$C::new(a, b), $C::new(c, d)]));
            check(exec, &inputs, op!(exact), exact)?;

            // A GPU's functions differ in their last bits, so these are held to a tolerance, but not zeros and infinities.
            let results = exec.collect(exec.upload(&inputs)?.map(op!(transcendental)))?.to_vec()?;
            for (&input, found) in inputs.iter().zip(results) {
                let is_near = |found: $T, expected: $T| {
                    let tolerance = 8.0 * $T::EPSILON * expected.abs().max($T::MIN_POSITIVE);
                    found.to_bits() == expected.to_bits()
                        || found.is_nan() && expected.is_nan()
                        || expected != 0.0
                            && expected.is_finite()
                            && (found - expected).abs() <= tolerance
                };
                for (found, expected) in found.into_iter().zip(transcendental(input)) {
                    assert!(
                        is_near(found.re, expected.re) && is_near(found.im, expected.im),
                        "{found} is not {expected}, for {input:?}"
                    );
                }
            }
            Ok(())
        }
    };
}
case!(singles: Complex32 f32);
case!(doubles: Complex64 f64);

fn as_elements<P: ExecutionPolicy>(exec: &P) -> Result<(), Failed> {
    let samples = Vec::from_iter((0..3000).map(|at| Complex::<i16>::new(at % 7, -at % 5)));
    let (on_device, turn) = (exec.upload(&samples)?, Complex32::I);
    let turned =
        on_device.map(op!(|it: Complex<i16>| Complex32::new(it.re.into(), it.im.into()) * turn));
    let expected: Complex<i16> = samples.iter().sum();
    let total = exec.reduce(turned, Complex::ZERO, op!(|a, b| a + b))?;
    assert_eq!(total, Complex32::new(expected.re.into(), expected.im.into()) * turn);
    Ok(())
}
