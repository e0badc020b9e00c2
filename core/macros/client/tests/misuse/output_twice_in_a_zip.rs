#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.fill(zip((&mut *a, &mut *b)), (1, 2))
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.fill(zip((&mut *a, &mut *a)), (1, 2))
}

#[cfg(not(test))]
fn main() {}
