//! Inputs, plain-loop references and comparisons that the cases share.

use std::fmt::Debug;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use impel_core::prelude::*;
use impel_core::{Error, Result};

/// See `conformance!`.
pub static MAX_LEN: AtomicUsize = AtomicUsize::new(usize::MAX);
pub static RUNS_LARGE_CASES: AtomicBool = AtomicBool::new(false);

/// A length that is long only to cross a backend's tiles, or the longest that this backend asked for.
pub fn capped(len: usize) -> usize {
    len.min(MAX_LEN.load(Relaxed))
}

/// The outcome of a call that should fail, unless the device cannot make it at all, which skips the case.
pub fn if_supported<T>(outcome: Result<T>) -> Result<Result<T>> {
    if let Err(error @ Error::Unsupported(_)) = outcome { Err(error) } else { Ok(outcome) }
}

pub fn within_cap(len: &usize) -> bool {
    capped(*len) == *len
}

/// Around the warp, around every likely tile, and past 32 tiles of each backend.
pub fn lengths() -> impl Iterator<Item = usize> + Clone {
    let tiles =
        [256, 1024, 2048, 8192, 16_384].into_iter().flat_map(|tile| [tile - 1, tile, tile + 1]);
    let many_tiles = [33 * 2048 + 1, 33 * 8192 + 1, 33 * 16_384 + 1];
    [0, 1, 2, 3, 31, 32, 33, 1537].into_iter().chain(tiles).chain(many_tiles).filter(within_cap)
}

/// Past 1,024 of the largest GPU tile, where a look-back gains its third level.
pub const PAST_1024_TILES: usize = 1025 * 8192 + 77;

/// Those, and with the large cases `PAST_1024_TILES`. Otherwise one case of each family goes so far.
pub fn all_lengths() -> impl Iterator<Item = usize> + Clone {
    lengths().chain(RUNS_LARGE_CASES.load(Relaxed).then_some(PAST_1024_TILES))
}

/// Enough to cover a partial tile alone, and several full ones before a partial one.
pub const FEW_LENGTHS: [usize; 4] = [0, 5, 4096, 20_011];

/// The output function of Steele, Lea and Flood's SplitMix64.
#[device]
pub fn mix(seed: u64) -> u64 {
    let z = seed.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// The same items on every run, and others for another length.
pub fn random<T>(len: usize, from_bits: impl Fn(u64) -> T) -> Vec<T> {
    (0..len as u64).map(|i| from_bits(mix(i + ((len as u64) << 32)))).collect()
}

/// The inclusive scan, left to right.
pub fn running<T: Copy>(items: &[T], init: Option<T>, op: impl Fn(T, T) -> T) -> Vec<T> {
    let mut so_far = init;
    items
        .iter()
        .map(|&item| *so_far.insert(so_far.map_or(item, |so_far| op(so_far, item))))
        .collect()
}

/// The inclusive scan in the combining order, from its definition.
pub fn tree_order<T: Copy>(items: &[T], init: Option<T>, op: impl Fn(T, T) -> T) -> Vec<T> {
    // `blocks[m - 1]` is the total of the largest aligned block that ends at m.
    let (mut blocks, mut prefixes) = (Vec::new(), Vec::<T>::new());
    for (end, &item) in (1usize..).zip(items) {
        let block = (0..end.trailing_zeros())
            .fold(item, |right, level| op(blocks[end - (1 << level) - 1], right));
        let start = end & (end - 1);
        let before = if start == 0 { init } else { Some(prefixes[start - 1]) };
        blocks.push(block);
        prefixes.push(before.map_or(block, |before| op(before, block)));
    }
    prefixes
}

/// The exclusive scan that goes with an inclusive one.
pub fn shifted<T: Copy>(init: T, inclusive: &[T]) -> Vec<T> {
    std::iter::once(init).chain(inclusive.iter().copied()).take(inclusive.len()).collect()
}

/// Like `assert_eq!`, but names only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    if let Some(at) = found.iter().zip(expected).position(|(found, expected)| found != expected) {
        panic!("item {at} of {} is {:?}, not {:?}", found.len(), found[at], expected[at]);
    }
}

#[track_caller]
pub fn assert_holds<T: Element + PartialEq + Debug, S: System>(
    vector: &Vector<T, S>,
    expected: &[T],
) -> Result<()> {
    assert_same(&vector.to_vec()?, expected);
    Ok(())
}

/// Checks every scan and reduction of `items` against `reference(items, init)`.
pub fn check_scans_and_reductions<P, T, F>(
    exec: &P,
    items: &[T],
    init: T,
    op: F,
    reference: impl Fn(&[T], Option<T>) -> Vec<T>,
) -> Result<()>
where
    P: ExecutionPolicy,
    T: Element + PartialEq + Debug,
    F: OpOn<P::System, (T, T), Output = T> + Copy,
{
    let (plain, seeded) = (reference(items, None), reference(items, Some(init)));
    let (input, mut output) = (exec.upload(items)?, exec.vector(items.len())?);
    exec.inclusive_scan(&input, &mut output, op)?;
    assert_holds(&output, &plain)?;
    exec.inclusive_scan_from(&input, &mut output, init, op)?;
    assert_holds(&output, &seeded)?;
    exec.exclusive_scan(&input, &mut output, init, op)?;
    assert_holds(&output, &shifted(init, &seeded))?;
    assert_eq!(exec.reduce_unseeded(&input, op)?, plain.last().copied(), "{} items", items.len());
    assert_eq!(
        exec.reduce(&input, init, op)?,
        seeded.last().copied().unwrap_or(init),
        "{} items",
        items.len()
    );
    Ok(())
}

/// For an exact operator, whose results are those of a plain loop over `host`.
pub fn check_exact<P, T, F>(
    exec: &P,
    items: &[T],
    init: T,
    op: F,
    host: impl Fn(T, T) -> T,
) -> Result<()>
where
    P: ExecutionPolicy,
    T: Element + PartialEq + Debug,
    F: OpOn<P::System, (T, T), Output = T> + Copy,
{
    check_scans_and_reductions(exec, items, init, op, |items, init| running(items, init, &host))
}

/// `op` of each item.
pub fn transformed<P, T, F>(exec: &P, items: &[T], op: F) -> Result<Vec<F::Output>>
where
    P: ExecutionPolicy,
    T: Element,
    F: OpOn<P::System, (T,)>,
{
    exec.collect(exec.upload(items)?.map(op))?.to_vec()
}

/// Composes the maps `x -> a * x + b`. Swapping any two operands changes the result.
#[device]
pub fn compose((a, b): (u32, u32), (c, d): (u32, u32)) -> (u32, u32) {
    (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
}

/// An odd `a`, so that no product of them forgets its early factors.
pub fn affine(bits: u64) -> (u32, u32) {
    (bits as u32 | 1, (bits >> 32) as u32)
}
