//! Elements of every size and layout.

use half::{bf16, f16};
use impel_core::ops::BitXor;
use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::support::{
    assert_holds, capped, check_exact, check_scans_and_reductions, compose, random, transformed,
    tree_order,
};

cases![
    arrays_of_bytes_may_lie_at_any_address,
    one_byte,
    three_bytes,
    wide_integers,
    half_precision,
    reordered_and_nested_fields,
    over_aligned,
    twelve_fields,
    twenty_four_bytes,
    one_hundred_and_twenty_eight_bytes,
    both_sides_of_two_hundred_and_fifty_six_bytes,
    one_kibibyte,
    past_the_limit_is_right_or_refused,
];

/// Lengths for which `T` fills less than a tile, a few tiles, and more than a mebibyte.
fn lengths_for<T>() -> [usize; 4] {
    [1, 33, 777, capped((1 << 20) / size_of::<T>() + 9000)]
}

fn one_byte<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths_for::<u8>() {
        check_exact(exec, &random(len, |bits| bits as i8), -3, Plus, i8::wrapping_add)?;
    }
    check_exact(exec, &random(5000, |bits| bits % 3 == 0), true, BitXor, |a, b| a ^ b)
}

#[device]
fn add_channels([a, b, c]: [u8; 3], other: [u8; 3]) -> [u8; 3] {
    [a.wrapping_add(other[0]), b ^ other[1], c.max(other[2])]
}

fn three_bytes<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let pixel = |bits: u64| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8];
    lengths_for::<[u8; 3]>().into_iter().try_for_each(|len| {
        check_exact(exec, &random(len, pixel), [1, 2, 3], op!(add_channels), add_channels)
    })
}

fn wide_integers<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let wide = |bits: u64| i128::from(bits).wrapping_mul(i128::from(bits)) | 1;
    lengths_for::<i128>()
        .into_iter()
        .try_for_each(|len| check_exact(exec, &random(len, wide), -3, Times, i128::wrapping_mul))
}

fn half_precision<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let small = |bits: u64| (bits % 1000 + 1) as f32 / 999.0;
    let (halves, brains) = (
        random(9000, |bits| f16::from_f32(small(bits))),
        random(9000, |bits| bf16::from_f32(small(bits))),
    );
    check_scans_and_reductions(exec, &halves, f16::PI, Plus, |items, init| {
        tree_order(items, init, |a, b| a + b)
    })?;
    check_scans_and_reductions(exec, &brains, bf16::PI, Plus, |items, init| {
        tree_order(items, init, |a, b| a + b)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Inner<T>(u8, T, u8);

/// rustc reorders these fields, whose names C++ would refuse.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Outer {
    class: u8,
    größe: Inner<u64>,
    r#type: (bool, u16),
}

#[device]
fn merge(a: Outer, b: Outer) -> Outer {
    let Inner(first, sum, _) = a.größe;
    Outer {
        größe: Inner(first, sum.wrapping_add(b.größe.1), b.größe.2),
        r#type: (a.r#type.0 != b.r#type.0, b.r#type.1),
        ..a
    }
}

fn reordered_and_nested_fields<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let outer = |bits: u64| Outer {
        class: bits as u8,
        größe: Inner((bits >> 8) as u8, bits, (bits >> 16) as u8),
        r#type: (bits % 3 == 1, (bits >> 24) as u16),
    };
    lengths_for::<Outer>()
        .into_iter()
        .try_for_each(|len| check_exact(exec, &random(len, outer), outer(99), op!(merge), merge))
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, align(512))]
struct Padded {
    tag: u8,
    value: u32,
}

fn over_aligned<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = random(700, |bits| Padded { tag: bits as u8, value: bits as u32 });
    assert_eq!(exec.upload(&items)?.ptr().raw().addr() % 512, 0);
    let op = op!(|a: Padded, b: Padded| Padded { value: a.value ^ b.value, ..b });
    check_exact(exec, &items, items[5], op, |a, b| Padded { value: a.value ^ b.value, ..b })
}

fn twelve_fields<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let tuple =
        (1u8, 2u64, 3i16, 4.0f32, true, 6u128, 7i8, 8.0f64, 9usize, 10u32, 11isize, [12u16; 3]);
    let picked = transformed(
        exec,
        &[tuple],
        op!(|(first, second, .., before_last, last)| (last, before_last, second, first)),
    )?;
    assert_eq!(picked, [([12; 3], 11, 2, 1)]);
    assert_holds(&exec.collect(constant(tuple, 2))?, &[tuple; 2])
}

#[device]
fn compose_each<const N: usize>(
    mut maps: [(u32, u32); N],
    later: [(u32, u32); N],
) -> [(u32, u32); N] {
    for i in 0..maps.len() {
        maps[i] = compose(maps[i], later[i]);
    }
    maps
}

fn maps<const N: usize>(bits: u64) -> [(u32, u32); N] {
    std::array::from_fn(|i| crate::support::affine(bits.rotate_left(i as u32) ^ i as u64))
}

fn check_arrays<P: ExecutionPolicy, const N: usize>(exec: &P, lengths: &[usize]) -> Result<()> {
    for &len in lengths {
        let items = random(len, maps::<N>);
        check_exact(exec, &items, maps(5), op!(compose_each::<N>), compose_each)?;

        let mut reversed = exec.vector(len)?;
        exec.scatter(&exec.upload(&items)?, counting(0..len).rev(), &mut reversed)?;
        assert_holds(&exec.collect(reversed.rev())?, &items)?;
    }
    Ok(())
}

fn twenty_four_bytes<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check_arrays::<P, 3>(exec, &lengths_for::<[u8; 24]>())
}

fn one_hundred_and_twenty_eight_bytes<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check_arrays::<P, 16>(exec, &lengths_for::<[u8; 128]>())
}

/// Past that, CUDA no longer moves an item whole.
fn both_sides_of_two_hundred_and_fifty_six_bytes<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let lengths = [1, 129, 33 * 128 + 1];
    check_arrays::<P, 32>(exec, &lengths).and(check_arrays::<P, 33>(exec, &lengths))
}

fn one_kibibyte<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check_arrays::<P, 128>(exec, &[1, 3, 256, 33 * 256 + 1])
}

fn past_the_limit_is_right_or_refused<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut data = exec.upload(&[30u8, 10, 20].map(|fill| [fill; 1 << 16]))?;
    let expected = match exec.inclusive_scan_in_place(&mut data, Min) {
        Err(Error::LimitExceeded { limit, .. }) if limit >= 1024 => [30, 10, 20],
        scanned => scanned.map(|()| [30, 10, 10])?,
    };
    assert!(
        data.to_vec()?
            .iter()
            .zip(expected)
            .all(|(item, fill)| item.iter().all(|&byte| byte == fill))
    );
    Ok(())
}

fn arrays_of_bytes_may_lie_at_any_address<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 1000;
    for start in [0, 1, 4, 16] {
        let mut expected = random(start + 16 * LEN, |bits| bits as u8);
        let bytes = exec.upload(&expected)?;
        // SAFETY: the vector has room for them, and is not used meanwhile.
        let blocks = unsafe { bytes.ptr().add(start).cast::<[u8; 16]>().as_mut_slice(LEN) };
        exec.reverse(blocks)?;
        expected[start..].as_chunks_mut::<16>().0.reverse();
        assert_holds(&bytes, &expected)?;
    }
    Ok(())
}
