//! An exponential moving average of samples that come at uneven times.
//!
//! Each average needs the one before, so it looks serial. But each step is a map `y -> a * y + b`, and
//! composing such maps is associative. One scan does it, and the maps are never stored.

use impel::prelude::*;
use impel::{Result, math};

#[derive(Clone, Copy, Element)]
struct Affine {
    a: f32,
    b: f32,
}

#[device]
impl Affine {
    fn then(self, next: Self) -> Self {
        Self { a: self.a * next.a, b: self.b * next.a + next.b }
    }
}

/// A sample is the time since the one before, and a value. The average starts at zero.
fn smooth<P: ExecutionPolicy>(
    exec: &P,
    samples: impl Input<P::System, Item = (f32, f32)>,
    half_life: f32,
) -> Result<Vector<f32, P::System>> {
    let steps = samples.map(op!(|(gap, value)| {
        let kept = math::exp2(-gap / half_life);
        Affine { a: kept, b: (1.0 - kept) * value }
    }));
    let mut averages = exec.vector(steps.len())?;
    exec.inclusive_scan(steps, averages.map_output(op!(|map: Affine| map.b)), op!(Affine::then))?;
    Ok(averages)
}

fn main() -> Result<()> {
    let exec = Auto::new()?;
    let square_wave = counting(0..1_000_000u32).map(op!(|at| (1.0, (at / 100 % 2) as f32)));
    let averages = smooth(&exec, square_wave, 25.0)?;
    let every_25th = exec.collect(averages.slice(999_799..).step_by(25))?;
    println!("the last period, on {}: {:.3?}", exec.name(), every_25th.to_vec()?);
    Ok(())
}

#[test]
fn agrees_with_a_loop() -> Result<()> {
    let exec = Auto::new()?;
    let samples = Vec::from_iter((0..50_000).map(|at| ((at % 7) as f32, (at * 31 % 101) as f32)));
    let (averages, mut expected) = (smooth(&exec, &exec.upload(&samples)?, 9.0)?.to_vec()?, 0.0);
    assert_eq!(averages.len(), samples.len());
    for ((gap, value), found) in samples.into_iter().zip(averages) {
        expected += (f64::from(value) - expected) * (1.0 - (f64::from(gap) / -9.0).exp2());
        assert!((f64::from(found) - expected).abs() < 1e-3, "{found} is not {expected}");
    }
    main()
}
