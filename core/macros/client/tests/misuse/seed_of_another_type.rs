#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.reduce(a.map(op!(|x| x as u64)), 0u64, Plus).map(drop)
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.reduce(&*a, 0u64, Plus).map(drop)
}

#[cfg(not(test))]
fn main() {}
