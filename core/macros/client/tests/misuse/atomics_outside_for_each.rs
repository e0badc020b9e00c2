#![allow(unused)]
use std::sync::atomic::Ordering::Relaxed;

use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    let counts = b.atomic();
    Seq.for_each(a, op!(|x| *x = counts[0].fetch_add(*x, Relaxed)))
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    let counts = b.atomic();
    Seq.transform_in_place(a, op!(|x| counts[0].fetch_add(x, Relaxed)))
}

#[cfg(not(test))]
fn main() {}
