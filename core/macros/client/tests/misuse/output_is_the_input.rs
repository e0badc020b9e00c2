#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.inclusive_scan(&*a, &mut *b, Plus)
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.inclusive_scan(&*a, &mut *a, Plus)
}

#[cfg(not(test))]
fn main() {}
