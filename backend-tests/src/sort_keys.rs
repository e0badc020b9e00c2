//! The one order of each type of key, by digits and by comparison alike.

use std::cmp::Ordering;
use std::fmt::Debug;

use impel_core::Result;
use impel_core::ops::{Greater, Less};
use impel_core::prelude::*;

use crate::kinds::{Kind, Stored, Words, call, patterns};
use crate::support::{assert_holds, assert_same, capped, mix, random};

cases![
    words_of_every_pattern,
    pairs_of_every_pattern,
    only_the_digits_that_vary_matter,
    integers,
    floats,
    tuples_and_arrays,
    long_arrays_differ_anywhere,
    zeros_tie_and_nans_come_last,
];

/// One that a GPU sorts in one block, and one that it does not.
const LENGTHS: [usize; 2] = [500, 19_001];

fn words_of_every_pattern<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for keys in Words::sort_lengths().into_iter().chain([capped(33 * 8192 + 1)]).flat_map(patterns)
    {
        let mut words = Vec::from_iter(keys.iter().map(|&key| (key >> 32) as u32));
        let mut data = Words::store(exec, &words)?;
        exec.sort(data.data())?;
        words.sort();
        data.assert_starts_with(&words)?;
    }
    Ok(())
}

fn pairs_of_every_pattern<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for keys in [8192, 70_001].map(capped).into_iter().flat_map(patterns) {
        let mut pairs = Vec::from_iter(keys.iter().copied().zip(0u32..));
        let (mut keys, mut values) =
            (exec.upload(&keys)?, exec.collect(counting(0..keys.len() as u32))?);
        exec.sort_by_key_by(&mut keys, &mut values, Greater)?;
        pairs.sort_by_key(|&(key, _)| std::cmp::Reverse(key));
        assert_holds(&exec.collect(zip((&keys, &values)))?, &pairs)?;

        let mut best = exec.vector(100)?;
        exec.top_k(keys.rev(), &mut best)?;
        assert_holds(&best, &keys.to_vec()?[..100])?;
    }
    Ok(())
}

fn only_the_digits_that_vary_matter<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 20_000;
    let masked = (1..16u32).map(|digits| {
        let mask = u32::from_le_bytes(
            [0, 1, 2, 3].map(|digit| if digits >> digit & 1 == 1 { 0xFF } else { 0 }),
        );
        random(LEN, |bits| bits as u32 & mask | 0x5A5A_5A5A & !mask)
    });
    // One key alone is out of place, at each kind of border.
    let but_one = [0, 3, 4095, 8192, 16_383, LEN - 2]
        .map(|at| Vec::from_iter((0..LEN).map(|i| 7 + (u32::from(i == at) << 17))));
    for mut words in masked.chain(but_one) {
        let mut data = Words::store(exec, &words)?;
        exec.sort(data.data())?;
        words.sort();
        data.assert_starts_with(&words)?;
    }
    Ok(())
}

/// Sorts positions by their keys, which are special ones mixed with those that `from_bits` makes.
/// `compare` is the order that `less` must have.
fn check<P: ExecutionPolicy, T: Ordered + Debug>(
    exec: &P,
    special: &[T],
    from_bits: impl Fn(u64) -> T,
    compare: impl Fn(&T, &T) -> Ordering,
    less: impl OpOn<P::System, (T, T), Output = bool> + Copy,
) -> Result<()> {
    for len in LENGTHS.map(capped) {
        let keys = random(len, |bits| {
            special
                .get(bits as usize % (4 * special.len()))
                .copied()
                .unwrap_or(from_bits(mix(bits)))
        });
        assert!(
            keys.windows(2).all(|it| call(less, (it[0], it[1])) == compare(&it[0], &it[1]).is_lt())
        );
        let mut expected = Vec::from_iter(0..len as u32);
        expected.sort_by(|&a, &b| compare(&keys[a as usize], &keys[b as usize]));
        let mut found = exec.vector(len)?;
        exec.argsort_by(&exec.upload(&keys)?, &mut found, less)?;
        assert_holds(&found, &expected)?;
    }
    Ok(())
}

fn integers<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check(exec, &[i8::MIN, -1, 0, i8::MAX], |bits| bits as i8, Ord::cmp, Less)?;
    check(exec, &[i64::MIN, -1, 0, i64::MAX], |bits| bits as i64 >> (bits % 64), Ord::cmp, Less)?;
    let wide = |bits| (i128::from(bits as i64) << 64 | i128::from(mix(bits))) >> (bits % 2 * 64);
    check(exec, &[i128::MIN, -1, 0, i128::MAX], wide, |a, b| b.cmp(a), Greater)
}

/// NumPy's order.
fn compare_floats<T: PartialOrd>(a: &T, b: &T) -> Ordering {
    let is_nan = |x: &T| x.partial_cmp(x).is_none();
    a.partial_cmp(b).unwrap_or(is_nan(a).cmp(&is_nan(b)))
}

const SPECIAL: [f32; 10] = [
    0.0,
    -0.0,
    f32::NAN,
    -f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN,
    1e-45,
    -1e-45,
];

fn floats<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check(exec, &SPECIAL, |bits| f32::from_bits(bits as u32), compare_floats, Less)?;
    check(exec, &SPECIAL.map(f64::from), f64::from_bits, |a, b| compare_floats(b, a), Greater)?;
    let special = SPECIAL.map(|x| (half::f16::from_f32(x), half::bf16::from_f32(-x)));
    let halves = |bits| {
        (half::f16::from_bits(bits as u16 & 0xFC01), half::bf16::from_bits((bits >> 16) as u16))
    };
    check(
        exec,
        &special,
        halves,
        |a, b| compare_floats(&a.0, &b.0).then(compare_floats(&a.1, &b.1)),
        Less,
    )
}

fn tuples_and_arrays<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    type Mixed = (bool, (i16, f32), [u8; 2]);
    let mixed = |bits: u64| -> Mixed {
        (
            bits & 1 == 1,
            ((bits >> 1) as i16 % 3, SPECIAL[(bits >> 20) as usize % 10]),
            [(bits >> 40) as u8 % 2, (bits >> 48) as u8],
        )
    };
    let compare = |a: &Mixed, b: &Mixed| {
        (a.0, a.1.0).cmp(&(b.0, b.1.0)).then(compare_floats(&a.1.1, &b.1.1)).then(a.2.cmp(&b.2))
    };
    check(exec, &[mixed(0)], mixed, compare, Less)?;
    // A device compares four bytes at once. These differ in few places, by the top bit or the lowest.
    let sparse = |bits: u64| {
        std::array::from_fn(|at| [0, 0, 0, 0, 0, 0, 1, 128][(bits >> (3 * at)) as usize % 8])
    };
    check(exec, &[[255u8; 19]], sparse, Ord::cmp, Less)?;
    // Too long to go by digits.
    check(exec, &[(0, 0, 0)], |bits| (bits % 3, bits as i64 % 5, bits as u8), Ord::cmp, Less)
}

/// A device compares up to 64 items with no loop.
fn long_arrays_differ_anywhere<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn check_pairs<P: ExecutionPolicy, const N: usize>(exec: &P) -> Result<()> {
        let pair = |bits: u64| {
            let [a, b] = [bits, mix(bits)].map(|it| it as usize % (N + 1));
            [a, b].map(|first_one| -> [i16; N] {
                std::array::from_fn(|at| -i16::from(at == first_one))
            })
        };
        let [a, b] = [0, 1].map(|side| random(300, |bits| pair(bits)[side]));
        let mut found = exec.vector(a.len())?;
        let pairs = (&exec.upload(&a)?, &exec.upload(&b)?);
        exec.transform(zip(pairs), &mut found, op!(|(a, b): ([i16; N], [i16; N])| a < b))?;
        assert_holds(&found, &Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a < b)))
    }
    check_pairs::<P, 64>(exec).and(check_pairs::<P, 65>(exec))
}

fn zeros_tie_and_nans_come_last<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut keys, mut values) =
        (exec.upload(&[0.0f32, -0.0, 0.0, -0.0, -1.0])?, exec.collect(counting(0..5u32))?);
    exec.sort_by_key(&mut keys, &mut values)?;
    assert_holds(&values, &[4, 0, 1, 2, 3])?;

    let bits = |floats: Vec<f32>| Vec::from_iter(floats.into_iter().map(f32::to_bits));
    for len in LENGTHS.map(capped) {
        // NaNs of many payloads, which must come back as they were and in their order.
        let mut floats = random(len, |bits| {
            if bits % 2 == 0 {
                SPECIAL[bits as usize % 10 / 2]
            } else {
                f32::from_bits(bits as u32 | 0x7F80_0000)
            }
        });
        let (mut data, mut best) = (exec.upload(&floats)?, exec.vector(20)?);
        exec.top_k(&data, &mut best)?;
        assert_same(
            &bits(best.to_vec()?),
            &bits(floats.iter().copied().filter(|x| x.is_nan()).take(20).collect()),
        );
        exec.sort(&mut data)?;
        floats.sort_by(compare_floats);
        assert_same(&bits(data.to_vec()?), &bits(floats));
        assert!(exec.is_sorted(&data)?);

        let (queries, mut places) = (exec.upload(&[0.0, -0.0, -f32::NAN])?, exec.vector::<u32>(3)?);
        exec.lower_bound(&data, &queries, &mut places)?;
        let numbers = exec.count_if(&data, op!(|x: f32| !x.is_nan()))? as u32;
        assert_holds(&places, &[0, 0, numbers])?;
    }
    Ok(())
}
