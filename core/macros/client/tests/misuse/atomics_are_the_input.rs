#![allow(unused)]
use std::sync::atomic::Ordering::Relaxed;

use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    let counts = b.atomic();
    Seq.for_each(&*a, op!(|x| counts[0].store(x, Relaxed)))
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    let counts = a.atomic();
    Seq.for_each(&*a, op!(|x| counts[0].store(x, Relaxed)))
}

#[cfg(not(test))]
fn main() {}
