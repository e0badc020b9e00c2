//! Which bin of a histogram a sample falls in.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use impel_macros::own_device as device;

use crate::memory::Visitor;
use crate::op::compose::{Then, cast};
use crate::sealed::Sealed;
use crate::trace::{Builder, Sym};
use crate::view::{Borrowed, View, ViewExt};
use crate::{Element, Error, Num, Op, Result, op};

const OUTSIDE: usize = usize::MAX;
const TWO_TO_THE_32: f64 = 4_294_967_296.0;

pub trait Binning<T> {
    /// The bin of each sample. That of one outside them all is past the last.
    fn bins(&self, samples: impl View<Item = T>) -> impl View<Item = usize>;
}

/// Bins of equal width. Only the part that suits `T` is filled in.
pub struct Even<T> {
    integers: IntegerBins,
    floats: FloatBins,
    singles: SingleBins,
    sample: PhantomData<T>,
}

#[derive(Clone, Copy, Default, Element)]
struct IntegerBins {
    lo: u128,
    /// The greatest distance from `lo` within the range. The width is one more.
    last: u128,
    bins: u64,
    /// `bins / width`, rounded down to 64 binary places.
    whole: u64,
    fraction: u64,
}

#[derive(Clone, Copy, Default, Element)]
struct FloatBins {
    lo: f64,
    hi: f64,
    holds_hi: bool,
    bins: usize,
    /// `lo` and `bins / (hi - lo)`, or zeroes if an estimate from those would be too rough.
    origin: f64,
    scale: f64,
    /// The end of the last bin, in the bits of an estimate.
    clear_below: u64,
    /// A power of two that keeps the formula from overflowing, and so changes no rounding.
    shrink: f64,
}

/// A first estimate in `f32`, for floats no wider. With all zeroes it is never clear.
#[derive(Clone, Copy, Default, Element)]
struct SingleBins {
    lo: f32,
    scale: f32,
    /// A power of two that is at least the number of bins. Adding it leaves `places` binary places in the low bits.
    bias: f32,
    places: u32,
    /// In those bits: the end of the last bin, and the width of a bin without its margins.
    end: u32,
    clear_width: u32,
}

/// Three roundings and that of the bias move an estimate by little over two of its last places.
const MARGIN: u32 = 3;

impl SingleBins {
    fn new(lo: f64, scale: f64, bins: usize) -> Self {
        if bins > 1 << 16 || !(scale as f32).is_normal() {
            return Self::default();
        }
        let bias = bins.next_power_of_two();
        let places = f32::MANTISSA_DIGITS - 1 - bias.ilog2();
        let (end, clear_width) = ((bins as u32) << places, (1 << places) - 2 * MARGIN);
        Self { lo: lo as f32, scale: scale as f32, bias: bias as f32, places, end, clear_width }
    }
}

#[device]
impl SingleBins {
    fn of(&self, sample: f32, exact: &FloatBins) -> usize {
        let estimate = ((sample - self.lo) * self.scale + self.bias).to_bits();
        let above = estimate.wrapping_sub(self.bias.to_bits() + MARGIN);
        let is_clear =
            (above < self.end) & (above & ((1u32 << self.places) - 1) < self.clear_width);
        if is_clear { (above >> self.places) as usize } else { exact.of(sample as f64) }
    }
}

#[device]
impl IntegerBins {
    /// The ratio rounded up errs by under 2^-32 of a bin here, which is less than any remainder.
    fn of_u32(&self, sample: u32) -> usize {
        let distance = sample.wrapping_sub(self.lo as u32);
        let part = (distance as u128 * (self.fraction + 1) as u128) >> 64;
        let bin = (distance as u64).wrapping_mul(self.whole).wrapping_add(part as u64);
        if distance <= self.last as u32 { bin as usize } else { OUTSIDE }
    }

    /// The ratio rounded down gives the bin or the one before.
    fn of_u64(&self, sample: u64) -> usize {
        let distance = sample.wrapping_sub(self.lo as u64);
        if distance > self.last as u64 {
            return OUTSIDE;
        }
        let bin = distance * self.whole + ((distance as u128 * self.fraction as u128) >> 64) as u64;
        let next_start = (bin + 1) as u128 * (self.last as u64) as u128 + (bin + 1) as u128;
        (bin + (next_start <= distance as u128 * self.bins as u128) as u64) as usize
    }

    /// The product would need 192 bits, so it is built up a bit at a time, as a quotient and remainder.
    fn of_u128(&self, sample: u128) -> usize {
        let distance = sample.wrapping_sub(self.lo);
        if distance > self.last {
            return OUTSIDE;
        }
        let (mut bin, mut rest) = (0usize, 0u128);
        for bit in (0..64 - self.bins.leading_zeros()).rev() {
            let (doubled, carry) = self.add_within_width(rest, rest);
            let addend = if self.bins >> bit & 1 == 1 { distance } else { 0 };
            let (sum, second_carry) = self.add_within_width(doubled, addend);
            (bin, rest) = (2 * bin + carry + second_carry, sum);
        }
        bin
    }

    fn add_within_width(&self, a: u128, b: u128) -> (u128, usize) {
        if b > self.last - a { (b - (self.last - a) - 1, 1) } else { (a + b, 0) }
    }
}

#[device]
impl FloatBins {
    /// Adding 2^32 leaves 20 binary places in the low bits. Only a sample that rounds to the start
    /// of a bin there, or lies in none, needs the slow division.
    fn of(&self, sample: f64) -> usize {
        let estimate = ((sample - self.origin) * self.scale + TWO_TO_THE_32).to_bits();
        let above = estimate.wrapping_sub(TWO_TO_THE_32.to_bits());
        let is_clear = (above < self.clear_below) & (above as u32 & 0xF_FFFF != 0);
        if is_clear { (above >> 20) as u32 as usize } else { self.by_division(sample) }
    }

    fn by_division(&self, sample: f64) -> usize {
        let is_inside =
            self.lo <= sample && (sample < self.hi || self.holds_hi && sample == self.hi);
        if !is_inside {
            return OUTSIDE;
        }
        let (sample, lo, hi) = (sample * self.shrink, self.lo * self.shrink, self.hi * self.shrink);
        (((sample - lo) * self.bins as f64 / (hi - lo)).floor() as usize).min(self.bins - 1)
    }
}

impl<T: Num> Even<T> {
    pub fn new(range: impl RangeBounds<T>, bins: usize) -> Result<Self> {
        let lo = match range.start_bound() {
            Bound::Included(&lo) => lo,
            Bound::Excluded(_) => return Err(Error::BadBins("the range leaves out its start")),
            Bound::Unbounded => T::MIN,
        };
        let (hi, holds_hi) = match range.end_bound() {
            Bound::Included(&hi) => (hi, true),
            Bound::Excluded(&hi) => (hi, false),
            Bound::Unbounded => (T::MAX, true),
        };
        match lo.partial_cmp(&hi) {
            None => return Err(Error::BadBins("an end of the range is NaN")),
            Some(order) if order.is_gt() || order.is_eq() && !holds_hi => {
                return Err(Error::BadBins("the range is empty"));
            }
            Some(_) => {}
        }

        let mut even = Self {
            integers: Default::default(),
            floats: Default::default(),
            singles: Default::default(),
            sample: PhantomData,
        };
        if T::__IS_INTEGER {
            let (lo, bins) = (lo.cast::<u128>(), bins as u64);
            let last = hi.cast::<u128>().wrapping_sub(lo) - u128::from(!holds_hi);
            let ratio = (u128::from(bins) << 64) / last.saturating_add(1);
            even.integers =
                IntegerBins { lo, last, bins, whole: (ratio >> 64) as u64, fraction: ratio as u64 };
        } else {
            let (lo, hi) = (lo.cast::<f64>(), hi.cast::<f64>());
            if lo.is_infinite() || hi.is_infinite() {
                return Err(Error::BadBins("the range is too wide: an end is infinite"));
            }
            let overflows = ((hi - lo) * bins as f64).is_infinite();
            let shrink = if overflows { 1.0 / (1u128 << 66) as f64 } else { 1.0 };
            let scale = bins as f64 / (hi - lo);
            let (origin, scale) =
                if scale.is_normal() && bins <= 1 << 24 { (lo, scale) } else { (0.0, 0.0) };
            even.singles = SingleBins::new(lo, scale, bins);
            even.floats = FloatBins {
                lo,
                hi,
                holds_hi,
                bins,
                origin,
                scale,
                clear_below: (bins as u64) << 20,
                shrink,
            };
        }
        Ok(even)
    }
}

/// Runs `$body` with `$op` as the operator that suits `T`.
macro_rules! with_operator {
    ($even:expr, |$op:ident| $body:expr) => {{
        let (integers, floats, singles) = ($even.integers, $even.floats, $even.singles);
        if const { !T::__IS_INTEGER && size_of::<T>() <= 4 } {
            let $op = Then(cast::<f32>(), op!(|sample: f32| singles.of(sample, &floats)));
            $body
        } else if const { !T::__IS_INTEGER } {
            let $op = Then(cast::<f64>(), op!(|sample: f64| floats.of(sample)));
            $body
        } else if const { size_of::<T>() <= 4 } {
            let $op = Then(cast::<u32>(), op!(|sample: u32| integers.of_u32(sample)));
            $body
        } else if const { size_of::<T>() == 8 } {
            let $op = Then(cast::<u64>(), op!(|sample: u64| integers.of_u64(sample)));
            $body
        } else {
            let $op = Then(cast::<u128>(), op!(|sample: u128| integers.of_u128(sample)));
            $body
        }
    }};
}

impl<T: Num> Op<(T,)> for Even<T> {
    const SEALED: Sealed = Sealed;
    type Output = usize;

    #[inline(always)]
    unsafe fn apply(&self, sample: (T,)) -> usize {
        // SAFETY: it captures no memory.
        with_operator!(self, |op| unsafe { op.apply(sample) })
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        with_operator!(self, |op| Op::<(T,)>::visit(&op, visitor));
    }

    fn trace(&self, builder: &Builder, sample: Sym<(T,)>) -> Sym<usize> {
        with_operator!(self, |op| op.trace(builder, sample))
    }
}

impl<T: Num> Binning<T> for Even<T> {
    fn bins(&self, samples: impl View<Item = T>) -> impl View<Item = usize> {
        samples.map(Borrowed(self))
    }
}
