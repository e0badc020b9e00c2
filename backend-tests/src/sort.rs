//! Sorts, against the standard library's stable one.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, Words, cuts, offsets_of, patterns, sorted};
use crate::support::{assert_holds, assert_same, capped, mix};

cases_of_kinds!(
    [sorts, segmented_sorts, top_ks, shuffles],
    any_view_is_sorted,
    top_k_gives_ties_to_the_earlier_item,
    top_k_of_a_sample_in_groups,
    the_nth_smallest_is_where_a_sort_puts_it,
    long_inputs_of_wide_items_are_merged,
    large_values_follow_their_keys,
    short_segments_of_every_length,
    any_number_of_segments_may_be_empty,
    bad_arguments_move_nothing,
    a_broken_order_loses_no_item,
    the_comparator_sees_only_real_items,
    a_shuffle_is_even_and_stays_the_same,
);

fn sorts<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for keys in K::sort_lengths().into_iter().flat_map(patterns) {
        let items = K::items(keys.iter().map(|&key| (key >> 56) as u8));
        let expected = sorted::<K>(&items);
        let (mut merged, mut by_digits) = (K::store(exec, &items)?, K::store(exec, &items)?);

        let mut order = Vec::from_iter(0..items.len() as u32);
        order.sort_by_key(|&at| K::key_of(items[at as usize]));
        let mut found = exec.vector(items.len())?;
        exec.argsort_by(merged.input(), &mut found, K::lesser_key())?;
        assert_holds(&found, &order)?;

        let rising = items.windows(2).take_while(|pair| K::key_of(pair[0]) <= K::key_of(pair[1]));
        let prefix = items.len().min(1 + rising.count());
        assert_eq!(exec.is_sorted_until_by(merged.input(), K::lesser_key())?, prefix);
        assert_eq!(exec.is_sorted_by(merged.input(), K::lesser_key())?, prefix == items.len());

        exec.sort_by(merged.data(), K::lesser_key())?;
        exec.sort_on(by_digits.data(), K::key())?;
        merged.assert_starts_with(&expected).and(by_digits.assert_starts_with(&expected))?;
    }
    Ok(())
}

fn check_segments<P: ExecutionPolicy, K: Kind>(
    exec: &P,
    len: usize,
    offsets: &[usize],
) -> Result<()> {
    let mut expected = K::random(len);
    let mut data = K::store(exec, &expected)?;
    for ends in offsets.windows(2) {
        expected[ends[0]..ends[1]].sort_by_key(|&item| K::key_of(item));
    }
    exec.segmented_sort_by(data.data(), &exec.upload(offsets)?, K::lesser_key())?;
    data.assert_starts_with(&expected)
}

fn segmented_sorts<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for len in K::sort_lengths() {
        for runs in cuts(len) {
            check_segments::<P, K>(exec, len, &offsets_of(&runs))?;
        }
        // Items outside all segments stay.
        check_segments::<P, K>(exec, len, &[len / 5, len / 4, len - len / 7])?;
    }
    Ok(())
}

/// A GPU's thread takes 9 words of a short input and 23 of a long one, and sorts another way once a segment is longer.
fn short_segments_of_every_length<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for longest in [3, 9, 10, 23, 24, 45] {
        let offsets =
            offsets_of(&Vec::from_iter((0..900).map(|at| 1 + mix(at) as usize % longest)));
        check_segments::<P, Words>(exec, offsets[900], &offsets)?;
    }
    Ok(())
}

fn any_number_of_segments_may_be_empty<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 40_000;
    let repeats = |at: usize| {
        if at.is_multiple_of(9001) { 30_000 } else { mix(at as u64) as usize % 16 / 13 * 2 }
    };
    let offsets = Vec::from_iter((0..=LEN).flat_map(|at| std::iter::repeat_n(at, repeats(at))));
    for offsets in [&offsets[..], &[0], &[LEN], &[7, 7, 7], &[0, 0, LEN, LEN]] {
        check_segments::<P, Words>(exec, LEN, offsets)?;
    }

    let (mut keys, mut values) =
        (exec.upload(&[2u8, 1, 2, 0, 9, 8])?, exec.collect(counting(0..6u64))?);
    exec.segmented_sort_by_key(&mut keys, &mut values, &exec.upload(&[0u8, 4, 4, 6])?)?;
    assert_holds(&keys, &[0, 1, 2, 2, 8, 9]).and(assert_holds(&values, &[3, 1, 0, 2, 5, 4]))
}

fn top_ks<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for keys in [0, 3, capped(17_001)].into_iter().flat_map(patterns) {
        let mut items = K::items(keys.iter().map(|&key| (key >> 56) as u8));
        let input = K::store(exec, &items)?;
        items.sort_by_key(|&item| std::cmp::Reverse(K::key_of(item)));
        // The last is too many to be worth sampling for.
        let counts = [0, 1, 200, items.len()].map(|k| k.min(items.len()));
        for k in counts.into_iter().filter(|&k| k * size_of::<K::Item>() < 1 << 20) {
            let mut best = K::blank(exec, k)?;
            exec.top_k_by(input.input(), best.data(), K::lesser_key())?;
            best.assert_starts_with(&items[..k])?;
        }
    }
    Ok(())
}

/// The two zeros tie, and can be told apart.
fn top_k_gives_ties_to_the_earlier_item<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for (len, k) in
        [(1, 1), (10, 10), (2100, 2000), (4097, 8), (16_383, 9), (70_001, 300), (32_769, 9000)]
    {
        let (len, k) = (capped(len), k.min(capped(len)));
        let mut items = crate::support::random(len, |bits| {
            [0.0, -0.0, -1.0, (bits % 50) as f32 - 48.0][(bits >> 62) as usize]
        });
        let mut best = exec.vector(k)?;
        exec.top_k(&exec.upload(&items)?, &mut best)?;
        items.sort_by(|a, b| b.partial_cmp(a).expect("there is no NaN"));
        let bits = |floats: &[f32]| Vec::from_iter(floats.iter().map(|float| float.to_bits()));
        assert_same(&bits(&best.to_vec()?), &bits(&items[..k]));
    }
    Ok(())
}

/// For so few, the longer input has the shortest sample that is taken in groups.
fn top_k_of_a_sample_in_groups<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for keys in [106_495, 106_496].map(capped).into_iter().flat_map(patterns) {
        let mut items = Vec::from_iter(keys.iter().map(|&key| (key >> 40) as f32));
        let mut best = exec.vector(60)?;
        exec.top_k(&exec.upload(&items)?, &mut best)?;
        items.sort_by(|a, b| b.total_cmp(a));
        assert_holds(&best, &items[..60])?;
    }
    Ok(())
}

/// The host samples from 4,096 items, and a GPU from 2^20.
fn the_nth_smallest_is_where_a_sort_puts_it<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let less = op!(|a: (u8, u32), b: (u8, u32)| a.0 < b.0);
    let short = [1, 4095, 4096, capped(50_003)].into_iter().flat_map(patterns);
    let [random, _, _, _, few, _] = patterns(capped(1 << 20));
    for keys in short.chain([random, few]) {
        let mut items = Vec::from_iter(keys.iter().map(|key| (key >> 56) as u8).zip(0..));
        let (input, len) = (exec.upload(&items)?, items.len());
        items.sort_by_key(|item| item.0);
        // The first item of a run of ties, and the last of the one before it.
        let edge = items.partition_point(|item| item.0 < items[len / 2].0);
        for n in [0, edge.saturating_sub(1), edge, len / 2, len - 1] {
            assert_eq!(exec.nth_smallest_by(&input, n, less)?, items[n], "{n} of {len}");
        }
        let past_end = Err(Error::IndexOutOfRange { index: len, len });
        assert_eq!(exec.nth_smallest_by(&input, len, less), past_end);
    }
    Ok(())
}

/// A GPU has other tiles for more than 16 MiB, and merges more runs at once if items have up to 32 bytes.
fn long_inputs_of_wide_items_are_merged<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn check<P: ExecutionPolicy, const N: usize>(exec: &P) -> Result<()> {
        let words = |bits: u64| std::array::from_fn(|at| bits.rotate_left(at as u32));
        let mut items: Vec<[u64; N]> = crate::support::random(capped((1 << 21) / N + 1), words);
        let (len, less) = (items.len(), op!(|a: [u64; N], b: [u64; N]| (a[0] as u8) < b[0] as u8));
        let offsets = [3, 9, 700, len / 2, len];
        let mut data = exec.upload(&items)?;
        exec.segmented_sort_by(&mut data, &exec.upload(&offsets)?, less)?;
        offsets
            .windows(2)
            .for_each(|ends| items[ends[0]..ends[1]].sort_by_key(|item| item[0] as u8));
        assert_holds(&data, &items)?;
        exec.sort_by(&mut data, less)?;
        items.sort_by_key(|item| item[0] as u8);
        assert_holds(&data, &items)
    }
    check::<P, 4>(exec).and(check::<P, 16>(exec))
}

fn shuffled<P: ExecutionPolicy>(exec: &P, len: usize, seed: u64) -> Result<Vec<u32>> {
    let mut positions = exec.collect(counting(0..len as u32))?;
    exec.shuffle(&mut positions, seed).and_then(|()| positions.to_vec())
}

fn shuffles<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for len in K::sort_lengths() {
        let (items, mut positions) = (K::random(len), shuffled(&Seq, len, 5)?);
        let mut data = K::store(exec, &items)?;
        exec.shuffle(data.data(), 5)?;
        data.assert_starts_with(&Vec::from_iter(positions.iter().map(|&at| items[at as usize])))?;
        positions.sort_unstable();
        assert!(positions.into_iter().eq(0..len as u32));
    }
    Ok(())
}

fn a_shuffle_is_even_and_stays_the_same<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_eq!(shuffled(exec, 10, 7)?, [3, 1, 6, 9, 7, 8, 4, 5, 0, 2]);
    assert_eq!(shuffled(exec, 100_000, 7)?[..4], [34_849, 71_697, 77_056, 46_329]);

    // Each bound is passed by chance once in about 100,000 times.
    let chi_squared = |counts: &[usize]| {
        let mean = counts.iter().sum::<usize>() as f64 / counts.len() as f64;
        counts.iter().map(|&count| (count as f64 - mean).powi(2) / mean).sum::<f64>()
    };
    let mut orders = std::collections::BTreeMap::<_, usize>::new();
    for seed in 0..4800 {
        *orders.entry(shuffled(&Seq, 4, seed)?).or_default() += 1;
    }
    assert!(orders.len() == 24 && chi_squared(&Vec::from_iter(orders.into_values())) < 64.0);

    // Odd permutations are as common as even ones, also where no cycle is walked.
    let mut parities = [0; 2];
    for seed in 0..100 {
        let order = shuffled(&Seq, 256, seed)?;
        let inverted = |at: usize| order[..at].iter().filter(|&&early| early > order[at]).count();
        parities[(0..256).map(inverted).sum::<usize>() % 2] += 1;
    }
    assert!(chi_squared(&parities) < 20.0);

    // Neither an item's old place, nor its neighbour, nor another seed tells where it goes.
    let (positions, other) = (shuffled(exec, 1 << 16, 1)?, shuffled(exec, 1 << 16, 2)?);
    for related in [&Vec::from_iter(0..1 << 16), &positions[1..], &other] {
        let mut cells = [0; 256];
        positions
            .iter()
            .zip(related)
            .for_each(|(a, b)| cells[(a >> 12 << 4 | b >> 12) as usize] += 1);
        assert!(chi_squared(&cells) < 330.0);
    }
    Ok(())
}

fn any_view_is_sorted<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 50_001;
    let (mut keys, mut values): (Vec<_>, Vec<_>) =
        (0..2 * LEN as u64).map(|at| (mix(at) as u16, at)).unzip();
    let (mut found_keys, mut found_values) = (exec.upload(&keys)?, exec.upload(&values)?);
    exec.sort_by_key((&mut found_keys).step_by(2), (&mut found_values).rev().slice(..LEN))?;

    let mut pairs = Vec::from_iter((0..LEN).map(|at| (keys[2 * at], values[2 * LEN - 1 - at])));
    pairs.sort_by_key(|&(key, _)| key);
    for (at, pair) in pairs.into_iter().enumerate() {
        (keys[2 * at], values[2 * LEN - 1 - at]) = pair;
    }
    assert_holds(&found_keys, &keys).and(assert_holds(&found_values, &values))
}

fn large_values_follow_their_keys<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn check<P: ExecutionPolicy, const BYTES: usize>(exec: &P) -> Result<()> {
        let (mut keys, mut values) =
            (exec.upload(&[3u32, 1, 2])?, exec.upload(&[30u8, 10, 20].map(|fill| [fill; BYTES]))?);
        match exec.sort_by_key(&mut keys, &mut values) {
            Err(Error::LimitExceeded { limit, .. }) if (1024..BYTES).contains(&limit) => {
                assert_holds(&keys, &[3, 1, 2])
            }
            outcome => outcome.and(assert_holds(&values, &[10, 20, 30].map(|fill| [fill; BYTES]))),
        }
    }
    check::<P, 128>(exec).and(check::<P, 1024>(exec)).and(check::<P, 65_536>(exec))?;

    // These are nearly all key, so they move as they are.
    let mut wide = crate::support::random(3000, |bits| {
        [bits % 3, bits % 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, bits]
    });
    let mut found = exec.upload(&wide)?;
    wide.sort();
    exec.sort(&mut found).and(assert_holds(&found, &wide))
}

fn bad_arguments_move_nothing<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 20_000;
    let items = Words::random(LEN);
    let mut data = Words::store(exec, &items)?;
    let mut by_offsets = |offsets: &[usize]| {
        exec.segmented_sort_by(data.data(), &exec.upload(offsets)?, Words::lesser_key())
    };
    assert_eq!(
        by_offsets(&[0, 9000, 8999, LEN]),
        Err(Error::Unsorted { what: "offset", index: 2 })
    );
    assert_eq!(
        by_offsets(&[0, 5, LEN + 1]),
        Err(Error::OffsetPastEnd { offset: LEN + 1, len: LEN })
    );
    assert_eq!(
        by_offsets(&[usize::MAX]),
        Err(Error::OffsetPastEnd { offset: usize::MAX, len: LEN })
    );
    // A GPU checks so many in a launch of their own.
    let many = Vec::from_iter((0..40_000).map(|at| if at == 39_000 { 0 } else { at / 2 }));
    assert_eq!(by_offsets(&many), Err(Error::Unsorted { what: "offset", index: 39_000 }));
    assert_eq!(by_offsets(&[]), Ok(()));

    let mut longer = Words::blank(exec, LEN + 1)?;
    let unequal = exec.sort_by_key(data.data(), longer.data());
    assert!(matches!(unequal, Err(Error::LengthMismatch { expected: LEN, .. })));
    let too_many = exec.top_k_by(data.input(), longer.data(), Words::lesser_key());
    assert!(matches!(too_many, Err(Error::LimitExceeded { limit: LEN, .. })));
    let narrow = exec.argsort(data.input(), &mut exec.vector::<u8>(LEN)?);
    assert_eq!(
        narrow,
        Err(Error::TooNarrow { what: "the last position", value: LEN - 1, most: 255 })
    );
    data.assert_starts_with(&items)
}

/// Less-or-equal, always true, a cycle, and noise.
pub fn broken_order<S>(which: u32) -> impl OpOn<S, (u32, u32), Output = bool> + Copy {
    op!(|a: u32, b: u32| match which {
        0 => a % 3 <= b % 3,
        1 => true,
        2 => (a + 1) % 3 == b % 3,
        _ => mix((a as u64) << 32 | b as u64).is_multiple_of(2),
    })
}

/// The call may notice the broken order, and must keep every item either way.
#[track_caller]
pub fn assert_rearranged(outcome: Result<()>, mut found: Vec<u32>, expected: &[u32]) -> Result<()> {
    found.sort_unstable();
    assert_same(&found, expected);
    outcome.or_else(|error| if error == Error::BrokenOrder { Ok(()) } else { Err(error) })
}

fn a_broken_order_loses_no_item<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let len = capped(100_000) as u32;
    let (items, [short, middling, long]) =
        (Vec::from_iter(0..len), [12, 15, 90].map(|percent| len * percent / 100));
    let ends = (0..short).step_by(10).chain([middling, middling + 1, long, len]);
    let offsets = exec.upload(&Vec::from_iter(ends))?;
    for less in (0..4).map(broken_order) {
        let mut data = Words::store(exec, &items)?;
        assert_rearranged(exec.sort_by(data.data(), less), data.read()?, &items)?;
        assert_rearranged(
            exec.segmented_sort_by(data.data(), &offsets, less),
            data.read()?,
            &items,
        )?;

        let mut best = Words::store(exec, &items[..50])?;
        assert!(matches!(
            exec.top_k_by(data.input(), best.data(), less),
            Ok(()) | Err(Error::BrokenOrder)
        ));
        assert!(best.read()?.iter().all(|&item| item < len));
    }
    assert_eq!(exec.reduce(&exec.upload(&[1u32, 2, 3])?, 0, Plus)?, 6);
    Ok(())
}

/// Fails on anything but a multiple of three other than zero.
pub fn wary_less<S>() -> impl OpOn<S, (u32, u32), Output = bool> + Copy {
    op!(|a: u32, b: u32| {
        assert!(a != 0 && b != 0 && a % 3 == 0 && b % 3 == 0);
        a < b
    })
}

fn the_comparator_sees_only_real_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [2, 33, 1537, capped(40_000)] {
        let mut items = crate::support::random(len, |bits| 3 + 3 * (bits % 1000) as u32);
        let mut data = Words::store(exec, &items)?;
        exec.segmented_sort_by(data.data(), &exec.upload(&[0, len / 2, len])?, wary_less())?;
        exec.sort_by(data.data(), wary_less())?;
        items.sort();
        data.assert_starts_with(&items)?;
    }
    Ok(())
}
