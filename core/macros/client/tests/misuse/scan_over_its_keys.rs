#![allow(unused)]
use impel::{Result, prelude::*};

fn twin(keys: &mut [u32], values: &mut [u32]) -> Result<()> {
    Seq.inclusive_scan_by_key_in_place(&*keys, &mut *values, Plus)
}

#[cfg(not(test))]
fn mistake(keys: &mut [u32], values: &mut [u32]) -> Result<()> {
    Seq.inclusive_scan_by_key(&*keys, &*values, &mut *keys, Plus)
}

#[cfg(not(test))]
fn main() {}
