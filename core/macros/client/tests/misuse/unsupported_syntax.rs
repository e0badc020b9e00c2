#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.transform_in_place(a, op!(|x: u32| [x][0]))
}

#[cfg(not(test))]
fn mistake(a: &mut [u32], b: &mut [u32]) -> Result<()> {
    Seq.transform_in_place(a, op!(|x: u32| vec![x][0]))
}

#[cfg(not(test))]
fn main() {}
