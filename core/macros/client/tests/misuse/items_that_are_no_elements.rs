#![allow(unused)]
use impel::{Result, prelude::*};

#[derive(Clone, Copy, Element)]
struct Marked(u32);

#[derive(Clone, Copy)]
struct Foreign(u32);

fn twin() -> Result<()> {
    Seq.copy(&[Marked(1)], discard())
}

#[cfg(not(test))]
fn mistake() -> Result<()> {
    Seq.copy(&[Foreign(1)], discard())
}

#[cfg(not(test))]
fn main() {}
