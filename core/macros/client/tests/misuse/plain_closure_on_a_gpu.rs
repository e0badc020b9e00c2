#![allow(unused)]
use impel::{Result, prelude::*};

enum Gpu {}
impl System for Gpu {}

fn twin<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.transform_in_place(x, op!(|v: f32| v + 1.0))
}

#[cfg(not(test))]
fn mistake<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.transform_in_place(x, |v: f32| v + 1.0)
}

#[cfg(not(test))]
fn main() {}
