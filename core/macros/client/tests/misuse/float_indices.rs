#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.scatter(&*a, &[0u32], b)
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.scatter(&*a, &[0f32], b)
}

#[cfg(not(test))]
fn main() {}
