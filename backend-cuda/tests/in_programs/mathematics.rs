//! Functions for which the host's Rust is no reference: older ones have formulas that overflow and cancel.

use impel_backend_tests::random;
use impel_core::Result;
use impel_core::prelude::*;
use impel_cuda::CudaPar;

cases![inverse_hyperbolic_functions_are_within_4_ulps_of_c];

unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
}

fn inverse_hyperbolic_functions_are_within_4_ulps_of_c(gpu: &CudaPar) -> Result<()> {
    macro_rules! check {
        ($T:ident) => {
            let mut inputs =
                vec![0.0, -0.0, 1.0, 1.0 + $T::EPSILON, $T::MAX, $T::MIN, $T::INFINITY, $T::NAN];
            inputs.extend(random(200_000, |bits| $T::from_bits(bits as _)));
            inputs.extend(random(300_000, |bits| bits as i32 as $T / 2e8));
            let results =
                gpu.collect(gpu.upload(&inputs)?.map(op!(|x: $T| [x.asinh(), x.acosh()])))?;
            for (x, results) in inputs.into_iter().zip(results.to_vec()?) {
                for (found, expected) in
                    results.into_iter().zip([asinh, acosh].map(|of| of(x.into()) as $T))
                {
                    let is_near = found.to_bits().abs_diff(expected.to_bits()) <= 4;
                    assert!(
                        is_near || found.is_nan() && expected.is_nan(),
                        "{found} for {expected} at {x}"
                    );
                }
            }
        };
    }
    check!(f32);
    check!(f64);
    Ok(())
}
