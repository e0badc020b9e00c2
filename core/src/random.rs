//! Random numbers, inside operators and out.

use std::ops::Range;

use impel_macros::own_device as device;

use crate::{Element, math};

/// The counter-based generator Philox 4x32-10, of Salmon, Moraes, Dror and Shaw's "Parallel random
/// numbers: as easy as 1, 2, 3". It is not for cryptography.
///
/// Making one costs nothing, so each item can have a stream of its own. The numbers then depend
/// on no schedule, and are the same on every backend.
///
/// ```
/// # use impel_core as impel;
/// use impel::{prelude::*, random::Philox};
///
/// let seed = 7;
/// let darts = counting(0..10_000).map(op!(|i| {
///     let mut random = Philox::new(seed, i);
///     let (x, y) = (random.uniform_f32(), random.uniform_f32());
///     u32::from(x * x + y * y < 1.0)
/// }));
/// let pi = 4.0 * f64::from(Seq.reduce(darts, 0, Plus)?) / 10_000.0;
/// assert!((pi - std::f64::consts::PI).abs() < 0.05);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
pub struct Philox {
    seed: u64,
    stream: u64,
    next_block: u64,
    /// The words of the last block that are yet to be given out, next first.
    words: [u32; 4],
    words_left: u32,
}

#[device]
fn halves(whole: u64) -> (u32, u32) {
    (whole as u32, (whole >> 32) as u32)
}

#[device]
impl Philox {
    /// The start of one of a seed's 2^64 streams, each of 2^66 words. The seed is the algorithm's
    /// key, and the stream the high half of its counter.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, next_block: 0, words: [0; 4], words_left: 0 }
    }

    /// Drops what is left of the current block of four words, and then `blocks` more.
    pub fn skip_blocks(&mut self, blocks: u64) {
        self.next_block = self.next_block.wrapping_add(blocks);
        self.words_left = 0;
    }

    /// The next word.
    pub fn next_u32(&mut self) -> u32 {
        if self.words_left == 0 {
            self.words = self.block();
            self.words_left = 4;
            self.next_block = self.next_block.wrapping_add(1);
        }
        // Shifting, unlike indexing, keeps the words in a GPU's registers.
        let [next, a, b, c] = self.words;
        self.words = [a, b, c, 0];
        self.words_left -= 1;
        next
    }

    /// The next two words, the first as the low half.
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | u64::from(self.next_u32()) << 32
    }

    /// An integer of the range, each equally likely. It panics, or faults, if the range is empty.
    pub fn range_u32(&mut self, range: Range<u32>) -> u32 {
        assert!(range.start < range.end);
        // Lemire's method: the high half of a product, retried in the rare case that would bias it.
        let span = range.end - range.start;
        loop {
            let (low, high) = halves(u64::from(self.next_u32()) * u64::from(span));
            if low >= span || low >= span.wrapping_neg() % span {
                return range.start + high;
            }
        }
    }

    /// As [`range_u32`](Self::range_u32).
    pub fn range_u64(&mut self, range: Range<u64>) -> u64 {
        assert!(range.start < range.end);
        let span = range.end - range.start;
        loop {
            let product = u128::from(self.next_u64()) * u128::from(span);
            if product as u64 >= span || product as u64 >= span.wrapping_neg() % span {
                return range.start + (product >> 64) as u64;
            }
        }
    }

    /// As [`range_u32`](Self::range_u32).
    pub fn range_i32(&mut self, range: Range<i32>) -> i32 {
        assert!(range.start < range.end);
        range.start.wrapping_add(self.range_u32(0..range.end.abs_diff(range.start)) as i32)
    }

    /// As [`range_u32`](Self::range_u32).
    pub fn range_i64(&mut self, range: Range<i64>) -> i64 {
        assert!(range.start < range.end);
        range.start.wrapping_add(self.range_u64(0..range.end.abs_diff(range.start)) as i64)
    }

    /// A multiple of 2^-24 in `0.0..1.0`, each equally likely.
    pub fn uniform_f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 * (f32::EPSILON / 2.0)
    }

    /// A multiple of 2^-53 in `0.0..1.0`, each equally likely.
    pub fn uniform_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 * (f64::EPSILON / 2.0)
    }

    /// A normal variate of mean 0 and variance 1, by Box and Muller's transform. It lies within 5.8.
    pub fn normal_f32(&mut self) -> f32 {
        let radius = (-2.0 * math::ln(1.0 - self.uniform_f32())).sqrt();
        radius * math::cos(std::f32::consts::TAU * self.uniform_f32())
    }

    /// As [`normal_f32`](Self::normal_f32). It lies within 8.6.
    pub fn normal_f64(&mut self) -> f64 {
        let radius = (-2.0 * math::ln(1.0 - self.uniform_f64())).sqrt();
        radius * math::cos(std::f64::consts::TAU * self.uniform_f64())
    }

    fn block(&self) -> [u32; 4] {
        const MULTIPLIERS: (u64, u64) = (0xD251_1F53, 0xCD9E_8D57);
        const KEY_STEPS: (u32, u32) = (0x9E37_79B9, 0xBB67_AE85);
        let ((mut a, mut b), (mut c, mut d)) = (halves(self.next_block), halves(self.stream));
        let mut key = halves(self.seed);
        for _ in 0..10 {
            let (first, second) =
                (halves(MULTIPLIERS.0 * u64::from(a)), halves(MULTIPLIERS.1 * u64::from(c)));
            (a, b, c, d) = (second.1 ^ b ^ key.0, second.0, first.1 ^ d ^ key.1, first.0);
            key = (key.0.wrapping_add(KEY_STEPS.0), key.1.wrapping_add(KEY_STEPS.1));
        }
        [a, b, c, d]
    }
}
