#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    // SAFETY: nothing writes.
    let places = unsafe { b.shared_mut() };
    Seq.for_each(a, op!(|x| *x = places.get(0)))
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    // SAFETY: nothing writes.
    let places = unsafe { b.shared_mut() };
    Seq.for_each(zip((counting(0..1).map(op!(|i| places.get(i))), a)), op!(|(y, x)| *x = y))
}

#[cfg(not(test))]
fn main() {}
