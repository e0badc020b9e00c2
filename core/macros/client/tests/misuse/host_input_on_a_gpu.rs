#![allow(unused)]
use impel::{Result, prelude::*};

enum Gpu {}
impl System for Gpu {}

fn twin<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.inclusive_scan(&gpu.upload(host)?, x, Plus)
}

#[cfg(not(test))]
fn mistake<P: ExecutionPolicy<System = Gpu>>(gpu: &P, x: &mut Vector<f32, Gpu>, host: &mut [f32]) -> Result<()> {
    gpu.inclusive_scan(&*host, x, Plus)
}

#[cfg(not(test))]
fn main() {}
