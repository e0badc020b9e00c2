//! Inputs and checksums, which match those of `peers/gpu_peers.cu`.

use impel::Result;
use impel::prelude::*;

pub const POWER_LAW: u32 = 0;

/// SplitMix64's output function.
#[device]
pub fn mix(i: usize) -> u64 {
    let z = (i as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

#[device]
pub fn unit(i: usize) -> f32 {
    (mix(i) >> 40) as f32 / 16_777_216.0
}

#[device]
pub fn float_bits(x: f32) -> u64 {
    x.to_bits() as u64
}

pub fn words<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<u32, P::System>> {
    exec.collect(counting(0..len).map(op!(|i| mix(i) as u32)))
}

pub fn floats<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<f32, P::System>> {
    exec.collect(counting(0..len).map(op!(unit)))
}

pub fn checksum<P: ExecutionPolicy, T: Element>(
    exec: &P,
    items: &Vector<T, P::System>,
    bits: impl OpOn<P::System, (T,), Output = u64>,
) -> Result<u64> {
    exec.reduce(
        items.map(bits).enumerate().map(op!(|(i, bits)| bits.wrapping_mul(2 * i as u64 + 1))),
        0,
        Plus,
    )
}

#[device]
pub fn is_odd(word: u32) -> bool {
    word & 1 == 1
}

#[device]
pub fn widen(word: u32) -> u64 {
    word as u64
}

/// Ascending keys in runs of 64 on average.
pub fn run_keys<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<u32, P::System>> {
    let mut keys = exec.vector(len)?;
    let starts = counting(0..len).map(op!(|i| mix(i).is_multiple_of(64) as u32));
    exec.inclusive_scan(starts, &mut keys, Plus).map(|()| keys)
}

/// Of segments up to twice the mean, or by a power law whose mean is 16.
pub fn offsets<P: ExecutionPolicy>(
    exec: &P,
    len: usize,
    mean: u32,
) -> Result<Vector<u32, P::System>> {
    let segments = len / if mean == POWER_LAW { 16 } else { mean as usize };
    let lengths = counting(0..segments).map(op!(|i| {
        let (bits, scale) = (mix(i), 1u64 << mix(i).trailing_zeros().min(20));
        if mean == POWER_LAW { scale + (bits >> 32) % scale } else { bits % (2 * mean as u64 + 1) }
    }));
    let mut offsets = exec.vector(segments + 1)?;
    exec.counts_to_offsets(lengths, &mut offsets)?;
    exec.transform_in_place(&mut offsets, op!(|offset: u32| offset.min(len as u32)))
        .map(|()| offsets)
}

pub fn sorted_words<P: ExecutionPolicy>(
    exec: &P,
    positions: std::ops::Range<usize>,
) -> Result<Vector<u32, P::System>> {
    let mut words = exec.collect(counting(positions).map(op!(|i| mix(i) as u32)))?;
    exec.sort(&mut words).map(|()| words)
}
