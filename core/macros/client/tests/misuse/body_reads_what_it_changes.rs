#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.for_each(&mut *a, op!(|x| *x = b[0]))
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.for_each(&mut *a, op!(|x| *x = a[0]))
}

#[cfg(not(test))]
fn main() {}
