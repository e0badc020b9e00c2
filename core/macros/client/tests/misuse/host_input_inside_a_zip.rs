#![allow(unused)]
use impel::{Result, prelude::*};

enum Gpu {}
impl System for Gpu {}

fn twin<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.copy(zip((&*x, &gpu.upload(host)?)).rev(), discard())
}

#[cfg(not(test))]
fn mistake<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.copy(zip((&*x, &*host)).rev(), discard())
}

#[cfg(not(test))]
fn main() {}
