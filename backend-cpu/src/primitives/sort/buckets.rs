//! Which of the buckets a key goes to. That is its leading digit, unless a sample shows that those would
//! be uneven, as floats' exponents are. Then a table takes a longer prefix to its bucket, and the sample's
//! quantiles are the cuts, as in a sample sort.

use std::ops::Range;
use std::slice;

use impel_core::backend::{BadIndex, Order, View};
use impel_core::host::SharedScratch;
use impel_core::host::sort::bits::{Field, Mask, highest};
use impel_core::host::sort::digits::BINS;
use impel_core::{Host, Result, SharedResource};

const DIGIT_BITS: u32 = BINS.ilog2();
const MAX_PREFIX_BITS: u32 = 16;
const MIN_ITEMS_PER_PREFIX: usize = 32;
const MIN_SAMPLES: usize = 2 * BINS;
const MAX_SAMPLES: usize = 16 * BINS;
const ITEMS_PER_SAMPLE: usize = 1 << 10;

/// The table that gives each digit its own bucket. Reading it costs less than asking whether there is one.
static EACH_DIGIT: [u8; BINS] = {
    let (mut table, mut digit) = ([0; BINS], 0);
    while digit < BINS {
        (table[digit], digit) = (digit as u8, digit + 1);
    }
    table
};

fn prefix_bits(len: usize) -> u32 {
    (len / MIN_ITEMS_PER_PREFIX).max(1).ilog2().min(MAX_PREFIX_BITS)
}

/// Room for the table of one range at a time.
pub struct TableRoom(SharedScratch<u8>);

impl TableRoom {
    #[inline]
    pub fn new(resource: &SharedResource<Host>, longest: usize) -> Result<Self> {
        let len = if prefix_bits(longest) > DIGIT_BITS { 1 << prefix_bits(longest) } else { 0 };
        SharedScratch::new(resource, 1, len).map(Self)
    }
}

/// Reads a key's bucket.
#[derive(Clone, Copy)]
pub struct Classifier<'a> {
    prefix: Field,
    table: &'a [u8],
}

impl Classifier<'_> {
    /// # Safety
    /// The host can address what the order captures.
    #[inline(always)]
    pub unsafe fn bucket_of<T>(&self, order: &impl Order<T>, item: T) -> u8 {
        // SAFETY: the caller has host access, and the table has an entry for every prefix.
        unsafe { *self.table.get_unchecked(self.prefix.of(order, item) as usize) }
    }
}

/// What the keys of each bucket may still differ in.
pub struct Buckets {
    unsorted: Mask,
    prefix: Field,
    /// Each bucket's least prefix, and then the number of prefixes.
    firsts: [u32; BINS + 1],
}

impl Buckets {
    /// For a range whose keys differ in the `unsorted` bits.
    ///
    /// # Safety
    /// There is host access to the range, for which the room was made. Its last classifier is done with.
    pub unsafe fn choose<'a, D: View>(
        (data, range): (&D, Range<usize>),
        order: &impl Order<D::Item>,
        unsorted: Mask,
        room: &'a TableRoom,
    ) -> Result<(Self, Classifier<'a>), BadIndex> {
        // SAFETY: the caller has host access to the range, within which the samples lie.
        unsafe {
            let prefix_at = |at, field: &Field| Ok(field.of(order, data.read(range.start + at)?));
            Self::by_sample(range.len(), &prefix_at, unsorted, room)
        }
    }

    /// # Safety
    /// As for `choose`.
    #[inline]
    unsafe fn by_sample<'a>(
        len: usize,
        prefix_at: &dyn Fn(usize, &Field) -> Result<u64, BadIndex>,
        unsorted: Mask,
        room: &'a TableRoom,
    ) -> Result<(Self, Classifier<'a>), BadIndex> {
        let prefix = Field::new(highest(unsorted, prefix_bits(len)));
        if prefix.width() > DIGIT_BITS {
            let sample =
                &mut [0; MAX_SAMPLES][..(len / ITEMS_PER_SAMPLE).clamp(MIN_SAMPLES, MAX_SAMPLES)];
            let gap = len / sample.len();
            for (number, sampled) in sample.iter_mut().enumerate() {
                // An even stride could fall in with a period of the keys.
                let offset = (number.wrapping_mul(0x9E37_79B9) >> 12) % gap;
                *sampled = prefix_at(number * gap + offset, &prefix)? as u16;
            }
            if is_uneven(sample, prefix.width()) {
                let (firsts, table) = (quantiles(sample, prefix.width()), room.0.part(0));
                // SAFETY: the room is ours, and holds this many prefixes. The buckets cover them.
                let table = unsafe {
                    for (bucket, &[first, end]) in firsts.array_windows().enumerate() {
                        table.add(first as usize).write_bytes(bucket as u8, (end - first) as usize);
                    }
                    slice::from_raw_parts(table, 1 << prefix.width())
                };
                return Ok((Self { unsorted, prefix, firsts }, Classifier { prefix, table }));
            }
        }
        let prefix = Field::new(highest(unsorted, DIGIT_BITS));
        let firsts = std::array::from_fn(|digit| digit as u32);
        Ok((Self { unsorted, prefix, firsts }, Classifier { prefix, table: &EACH_DIGIT }))
    }

    /// The bits that may vary within a bucket. They are fewer than the range's.
    #[inline]
    pub fn open_bits(&self, bucket: usize) -> Mask {
        let (first, end) = (self.firsts[bucket], self.firsts[bucket + 1]);
        let varying = u32::BITS - (first ^ first.max(end.saturating_sub(1))).leading_zeros();
        self.unsorted & !highest(self.prefix.mask(), self.prefix.width().saturating_sub(varying))
    }
}

/// Whether some leading digit has well over twice its share, which chance alone would hardly give it.
fn is_uneven(sample: &[u16], width: u32) -> bool {
    let mut counts = [0; BINS];
    sample.iter().for_each(|&prefix| counts[usize::from(prefix >> (width - DIGIT_BITS))] += 1);
    counts.into_iter().any(|count: usize| count > 2 * sample.len() / BINS + 12)
}

/// Cuts at the roundest prefix near each quantile, so that a bucket's keys share the most bits.
fn quantiles(sample: &mut [u16], width: u32) -> [u32; BINS + 1] {
    sample.sort_unstable();
    let mut firsts = [1 << width; BINS + 1];
    // With a cut in the middle, no bucket's keys differ in the leading bit.
    (firsts[0], firsts[BINS - 1]) = (0, 1 << (width - 1));
    let near = |cut: usize| u32::from(sample[(2 * cut - 1) * sample.len() / (2 * BINS - 2)]);
    for cut in 1..BINS - 1 {
        let (below, above) = (near(cut), near(cut + 1));
        firsts[cut] = match (below ^ above).checked_ilog2() {
            Some(bit) => above >> bit << bit,
            // A common prefix gets a bucket to itself.
            None => below + u32::from(firsts[cut - 1] >= below),
        };
    }
    firsts.sort_unstable();
    firsts
}
