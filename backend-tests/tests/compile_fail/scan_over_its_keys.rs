use impel_core::prelude::*;

fn compiles(keys: &mut [u32], values: &mut [u32]) {
    let _ = Seq.inclusive_scan_by_key_in_place(&*keys, values, Plus);
}

fn fails(keys: &mut [u32], values: &mut [u32]) {
    let _ = Seq.inclusive_scan_by_key(&*keys, &*values, &mut *keys, Plus);
}

fn main() {}
