#![allow(unused)]
use impel::{Result, prelude::*};

#[derive(Clone, Copy, Element)]
struct Meters(u32);

fn twin(lengths: &[Meters]) -> Result<Meters> {
    Seq.reduce(lengths, Meters(0), op!(|a, b| Meters(a.0 + b.0)))
}

#[cfg(not(test))]
fn mistake(lengths: &[Meters]) -> Result<Meters> {
    Seq.reduce(lengths, Meters(0), Plus)
}

#[cfg(not(test))]
fn main() {}
