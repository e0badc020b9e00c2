#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.transform(counting(0..1), &mut *a, |i: usize| b[i])
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.transform(counting(0..1), &mut *a, |i: usize| a[i])
}

#[cfg(not(test))]
fn main() {}
