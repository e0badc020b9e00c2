//! Estimates pi by throwing darts at a square. Each dart has a random stream of its own, so no number
//! is stored, and the count is the same on every backend.

use impel::Result;
use impel::prelude::*;
use impel::random::Philox;

#[device]
fn lands_in_the_circle(seed: u64, dart: u64) -> bool {
    let mut random = Philox::new(seed, dart);
    let (x, y) = (random.uniform_f64(), random.uniform_f64());
    x * x + y * y < 1.0
}

fn estimate_pi<P: ExecutionPolicy>(exec: &P, darts: u64, seed: u64) -> Result<f64> {
    let hits = exec.count_if(counting(0..darts), op!(|dart| lands_in_the_circle(seed, dart)))?;
    Ok(4.0 * hits as f64 / darts as f64)
}

fn main() -> Result<()> {
    let exec = Auto::new()?;
    println!("pi is about {}, on {}", estimate_pi(&exec, 10_000_000, 1)?, exec.name());
    Ok(())
}

#[test]
fn agrees_with_a_loop_and_with_pi() -> Result<()> {
    let estimate = estimate_pi(&Auto::new()?, 1_000_000, 7)?;
    let hits = (0..1_000_000).filter(|&dart| lands_in_the_circle(7, dart)).count();
    assert_eq!(estimate, 4.0 * hits as f64 / 1e6);
    // Four standard deviations.
    assert!((estimate - std::f64::consts::PI).abs() < 0.0066);
    main()
}
