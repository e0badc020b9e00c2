//! A seeded permutation that each position computes alone, as in Mitchell, Stokes, Frank and Holmes's
//! "Bandwidth-optimal random shuffling for GPUs". Programs may rely on the one that a seed gives.

use impel_macros::own_device as device;

use crate::primitive::{Backend, check, sort};
use crate::random::Philox;
use crate::view::{Sink, View, ViewExt, counting};
use crate::{Result, op};

/// A Feistel network on fewer bits mixes too slowly.
const MIN_BITS: u32 = 8;

pub fn shuffle<D: View + Sink>(backend: &impl Backend, data: &D, seed: u64) -> Result<()> {
    check::view(backend, data)?;
    let (len, mut random) = (data.len(), Philox::new(seed, data.len() as u64));
    let keys: [(u32, u32); 6] = std::array::from_fn(|_| (random.next_u32(), random.next_u32()));
    let bits = (usize::BITS - len.saturating_sub(1).leading_zeros()).max(MIN_BITS);
    // The network permutes all numbers of that many bits. Its cycle leads back to one that is a position.
    let positions = counting(0..len).map(op!(|mut at: usize| loop {
        at = feistel(at, bits, &keys);
        if at < len {
            return at;
        }
    }));
    backend.raw_as_one_call(|backend| sort::rearrange(backend, data, positions))
}

#[device]
fn feistel(number: usize, bits: u32, keys: &[(u32, u32); 6]) -> usize {
    let (low_bits, high_bits) = (bits / 2, bits - bits / 2);
    let (low_mask, high_mask) = (u32::MAX >> (32 - low_bits), u32::MAX >> (32 - high_bits));
    let (mut high, mut low) = ((number >> low_bits) as u32, number as u32 & low_mask);
    // Rounds that use `^` in place of addition give only the even permutations.
    for &(high_key, low_key) in keys {
        high = high.wrapping_add(scramble(low ^ high_key) >> (32 - high_bits)) & high_mask;
        low = low.wrapping_add(scramble(high ^ low_key) >> (32 - low_bits)) & low_mask;
    }
    (high as usize) << low_bits | low as usize
}

/// Wellons's 32-bit mixer, lowbias32.
#[device]
pub fn scramble(word: u32) -> u32 {
    let word = (word ^ word >> 16).wrapping_mul(0x7FEB_352D);
    let word = (word ^ word >> 15).wrapping_mul(0x846C_A68B);
    word ^ word >> 16
}
