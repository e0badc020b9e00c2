//! Moves stars under their own gravity. The vector type is this file's own, the code is generic over the float, and
//! every backend gives the same bits, step after step.

use std::ops::{Add, AddAssign, Mul, Sub};

use impel::Result;
use impel::prelude::*;
use impel::random::Philox;

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Vec3<T> {
    x: T,
    y: T,
    z: T,
}

#[device]
impl<T: Float> Vec3<T> {
    fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
}

#[device]
impl<T: Float> Add for Vec3<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[device]
impl<T: Float> AddAssign for Vec3<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[device]
impl<T: Float> Sub for Vec3<T> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

#[device]
impl<T: Float> Mul<T> for Vec3<T> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// Added to each squared distance, so that a close pass stays finite and a star does not pull on itself.
const SOFTENING: f64 = 0.01;

/// The stars share a mass of 1.
#[device]
fn acceleration<T: Float>(at: Vec3<T>, stars: &[Vec3<T>]) -> Vec3<T> {
    let pull = |offset: Vec3<T>| {
        let squared = offset.dot(offset) + SOFTENING.cast();
        offset * (squared * squared.sqrt()).recip()
    };
    let total = stars.iter().map(|&star| pull(star - at)).fold(Vec3::default(), Add::add);
    total * stars.len().cast::<T>().recip()
}

#[device]
fn somewhere<T: Float>(star: u64) -> Vec3<T> {
    let mut random = Philox::new(2026, star);
    let [x, y, z] = std::array::from_fn(|_| (2.0 * random.uniform_f32() - 1.0).cast());
    Vec3 { x, y, z }
}

struct Stars<T: Element, S: System> {
    positions: Vector<Vec3<T>, S>,
    velocities: Vector<Vec3<T>, S>,
    time_step: T,
}

impl<T: Float, S: System> Stars<T, S> {
    fn at_rest(exec: &impl ExecutionPolicy<System = S>, stars: u64) -> Result<Self> {
        let positions = exec.collect(counting(0..stars).map(op!(somewhere)))?;
        Ok(Self { velocities: exec.vector(positions.len())?, positions, time_step: 0.01.cast() })
    }

    /// Euler's semi-implicit method.
    fn advance(&mut self, exec: &impl ExecutionPolicy<System = S>) -> Result<()> {
        exec.for_each(
            zip((&self.positions, &mut self.velocities)),
            op!(|(at, velocity)| *velocity += acceleration(at, self.positions) * self.time_step),
        )?;
        exec.update(
            &self.velocities,
            &mut self.positions,
            op!(|velocity, at| at + velocity * self.time_step),
        )
    }

    fn kinetic_energy(&self, exec: &impl ExecutionPolicy<System = S>) -> Result<T> {
        let squares = exec.reduce((&self.velocities).map(op!(|v| v.dot(v))), T::ZERO, Plus)?;
        Ok(squares / (2 * self.velocities.len()).cast())
    }
}

fn simulate<P: ExecutionPolicy, T: Float>(
    exec: &P,
    stars: u64,
    steps: u32,
) -> Result<Stars<T, P::System>> {
    let mut all = Stars::at_rest(exec, stars)?;
    exec.batch(|exec| (0..steps).try_for_each(|_| all.advance(exec)))?;
    Ok(all)
}

fn main() -> Result<()> {
    let exec = Auto::new()?;
    let single: f32 = simulate(&exec, 500, 20)?.kinetic_energy(&exec)?;
    let double: f64 = simulate(&exec, 500, 20)?.kinetic_energy(&exec)?;
    println!("kinetic energy on {}: {single} in f32, {double} in f64", exec.name());
    Ok(())
}

#[test]
fn has_the_bits_of_a_plain_loop() -> Result<()> {
    fn check<T: Float>() -> Result<()> {
        let (mut positions, mut velocities) =
            (Vec::from_iter((0..100).map(somewhere::<T>)), [Vec3::default(); 100]);
        for _ in 0..30 {
            for (velocity, &at) in velocities.iter_mut().zip(&positions) {
                *velocity += acceleration(at, &positions) * 0.01.cast();
            }
            for (at, &velocity) in positions.iter_mut().zip(&velocities) {
                *at += velocity * 0.01.cast();
            }
        }
        assert_eq!(simulate(&Auto::new()?, 100, 30)?.positions.to_vec()?, positions);

        // The stars have begun to fall, and as a whole are still at rest.
        let momentum = velocities.into_iter().fold(Vec3::default(), Add::add);
        assert!(
            velocities[0].dot(velocities[0]) > 1e-3.cast() && momentum.dot(momentum) < 1e-8.cast()
        );
        Ok(())
    }
    check::<f32>()?;
    check::<f64>()?;
    main()
}
