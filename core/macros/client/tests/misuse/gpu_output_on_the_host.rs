#![allow(unused)]
use impel::{Result, prelude::*};

enum Gpu {}
impl System for Gpu {}

fn twin<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.fill(x, host[0])
}

#[cfg(not(test))]
fn mistake<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    Seq.fill(x, host[0])
}

#[cfg(not(test))]
fn main() {}
