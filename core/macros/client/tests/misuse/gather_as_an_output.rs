#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.scatter(constant(1, b.len()), &*b, a)
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.fill(gather(a, &*b), 1)
}

#[cfg(not(test))]
fn main() {}
