#![allow(unused)]
use impel::{Result, prelude::*};

enum Gpu {}
impl System for Gpu {}

fn twin<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    let host = gpu.upload(host)?;
    gpu.transform(counting(0..1), x, op!(|i| host[i]))
}

#[cfg(not(test))]
fn mistake<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.transform(counting(0..1), x, op!(|i| host[i]))
}

#[cfg(not(test))]
fn main() {}
