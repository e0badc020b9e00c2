//! What only the reductions do. `scan` and `order` check their values at every length.

use half::f16;
use impel_core::Result;
use impel_core::ops::BitXor;
use impel_core::prelude::*;

use crate::support::{assert_holds, capped, lengths, random, transformed, tree_order};

cases![
    nothing_gives_the_seed,
    into_writes_one_place,
    min_and_max_start_from_real_items,
    min_and_max_pass_over_nans,
    widening_is_a_map,
    named_operators_take_fields_one_by_one,
    wide_sums_keep_the_combining_order,
    permutations_compose
];

fn nothing_gives_the_seed<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (nothing, mut output) = (exec.vector::<u32>(0)?, exec.upload(&[99])?);
    assert_eq!(exec.reduce(&nothing, 5, Plus)?, 5);
    assert_eq!(exec.reduce_unseeded(&nothing, Plus)?, None);
    exec.reduce_into(&nothing, &mut output, 5, Plus)?;
    assert_holds(&output, &[5])
}

fn into_writes_one_place<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths() {
        let (items, mut output) = (random(len, |bits| bits as u32), exec.upload(&[1u64, 2, 3])?);
        let doubled = output.slice_mut(1..2).map_output(op!(|sum: u32| sum as u64 * 2));
        exec.reduce_into(&exec.upload(&items)?, doubled, 9, Plus)?;
        assert_holds(
            &output,
            &[1, 2 * u64::from(items.into_iter().fold(9, u32::wrapping_add)), 3],
        )?;
    }
    Ok(())
}

fn min_and_max_start_from_real_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths() {
        let (highest, lowest) =
            (exec.upload(&vec![f32::INFINITY; len])?, exec.upload(&vec![f32::NEG_INFINITY; len])?);
        assert_eq!(exec.reduce_unseeded(&highest, Min)?, (len > 0).then_some(f32::INFINITY));
        assert_eq!(exec.reduce_unseeded(&lowest, Max)?, (len > 0).then_some(f32::NEG_INFINITY));
    }
    Ok(())
}

fn min_and_max_pass_over_nans<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let extremes = |items: &[f32]| {
        let items = exec.upload(items)?;
        Result::<_>::Ok(
            [exec.reduce_unseeded(&items, Min)?, exec.reduce_unseeded(&items, Max)?]
                .map(|x| x.map(f32::to_bits)),
        )
    };
    let bits = |min: f32, max: f32| [Some(min.to_bits()), Some(max.to_bits())];
    let (nan, other_nan) = (f32::from_bits(0x7FC0_0123), f32::from_bits(0xFFC0_0456));
    assert_eq!(extremes(&[nan, 2.0, other_nan, -1.0, nan])?, bits(-1.0, 2.0));
    // Ties go to the earlier item.
    assert_eq!(extremes(&[other_nan, nan, nan])?, bits(other_nan, other_nan));
    assert_eq!(extremes(&[0.0, -0.0, -0.0])?, bits(0.0, 0.0));
    assert_eq!(extremes(&[-0.0, 0.0])?, bits(-0.0, -0.0));
    Ok(())
}

fn widening_is_a_map<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths().chain([3000]) {
        let ones = exec.upload(&vec![f16::ONE; len])?;
        assert_eq!(exec.reduce(ones.map(op!(|x| x.to_f32())), 0.0, Plus)?, len as f32);
    }
    Ok(())
}

fn named_operators_take_fields_one_by_one<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = exec.upload(&[(200u8, [1.5f32, 2.0], [3i64; 20]), (100, [4.0, -1.0], [-5; 20])])?;
    assert_eq!(exec.reduce_unseeded(&items, Plus)?, Some((44, [5.5, 1.0], [-2; 20])));
    let mut data = exec.upload(&[(3u8, [0.5f32, 2.0])])?;
    exec.update(constant((2, [4.0, 3.0]), 1), &mut data, Times)?;
    exec.update(constant((1, [0.0, 9.0]), 1), &mut data, Minus)?;
    assert_holds(&data, &[(251, [-2.0, 3.0])])?;
    let flags = exec.upload(&[(true, [6u16, 1]), (true, [3, 0])])?;
    assert_eq!(exec.reduce_unseeded(&flags, BitXor)?, Some((false, [5, 1])));
    Ok(())
}

type Sums = [[f32; 7]; 5];

#[device]
fn add_sums(mut a: Sums, b: Sums) -> Sums {
    for at in 0..35 {
        a[at / 7][at % 7] += b[at / 7][at % 7];
    }
    a
}

/// One row of sums for each group, of which an item fills only its own.
fn wide_sums_keep_the_combining_order<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let row = op!(|bits: u64| {
        let (mut sums, x) = ([[0.0; 7]; 5], (bits >> 40) as f32 / 3.0);
        sums[bits as usize % 5] = [x, -x * x, 1.0, 0.1, x * 0.7, 9.0 - x, x + x];
        sums
    });
    for len in [1, 33, 1024, 4097, capped(70_001)] {
        let (items, init) = (random(len, |bits| bits), [[0.5; 7]; 5]);
        let expected = tree_order(&transformed(&Seq, &items, row)?, Some(init), add_sums)[len - 1];
        let items = exec.upload(&items)?;
        assert_eq!(exec.reduce(items.map(row), init, Plus)?, expected);
        assert_eq!(exec.reduce(items.map(row), init, op!(add_sums))?, expected);
    }
    Ok(())
}

/// One statement with many indices that are known only at run time.
fn permutations_compose<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let then = op!(|a: [usize; 8], b: [usize; 8]| [
        b[a[0]], b[a[1]], b[a[2]], b[a[3]], b[a[4]], b[a[5]], b[a[6]], b[a[7]]
    ]);
    let steps = exec.upload(&[[1, 2, 3, 4, 5, 6, 7, 0]; 1003])?;
    assert_eq!(exec.reduce_unseeded(&steps, then)?, Some([3, 4, 5, 6, 7, 0, 1, 2]));
    Ok(())
}
