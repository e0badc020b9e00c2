//! Which bin of a histogram a sample falls in.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use crate::memory::Visitor;
use crate::op::compose::{Then, cast};
use crate::sealed::Sealed;
use crate::trace::{Builder, Sym};
use crate::view::{Borrowed, View, ViewExt};
use crate::{Element, Error, Num, Op, Result, device, op};

const OUTSIDE: usize = usize::MAX;

pub trait Binning<T> {
    /// The bin of each sample. That of one outside them all is past the last.
    fn bins(&self, samples: impl View<Item = T>) -> impl View<Item = usize>;
}

/// Bins of equal width. Only the part that suits `T` is filled in.
pub struct Even<T> {
    integers: IntegerBins,
    floats: FloatBins,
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
    /// A power of two that keeps the formula from overflowing, and so changes no rounding.
    shrink: f64,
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
    /// of a bin there needs the slow division.
    fn of(&self, sample: f64) -> usize {
        let estimate = ((sample - self.origin) * self.scale + 4_294_967_296.0).to_bits();
        let is_clear = (self.lo < sample) & (sample < self.hi) & (estimate as u32 & 0xF_FFFF != 0);
        if is_clear { (estimate >> 20) as u32 as usize } else { self.by_division(sample) }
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

        let mut even =
            Self { integers: Default::default(), floats: Default::default(), sample: PhantomData };
        if T::__IS_INTEGER {
            let (lo, bins) = (u128::__cast(lo), bins as u64);
            let last = u128::__cast(hi).wrapping_sub(lo) - u128::from(!holds_hi);
            let ratio = (u128::from(bins) << 64) / last.saturating_add(1);
            even.integers =
                IntegerBins { lo, last, bins, whole: (ratio >> 64) as u64, fraction: ratio as u64 };
        } else {
            let (lo, hi) = (f64::__cast(lo), f64::__cast(hi));
            if lo.is_infinite() || hi.is_infinite() {
                return Err(Error::BadBins("the range is too wide: an end is infinite"));
            }
            let overflows = ((hi - lo) * bins as f64).is_infinite();
            let shrink = if overflows { 1.0 / (1u128 << 66) as f64 } else { 1.0 };
            let scale = bins as f64 / (hi - lo);
            let (origin, scale) =
                if scale.is_normal() && bins <= 1 << 24 { (lo, scale) } else { (0.0, 0.0) };
            even.floats = FloatBins { lo, hi, holds_hi, bins, origin, scale, shrink };
        }
        Ok(even)
    }
}

/// Runs `$body` with `$op` as the operator that suits `T`.
macro_rules! with_operator {
    ($even:expr, |$op:ident| $body:expr) => {{
        let (integers, floats) = ($even.integers, $even.floats);
        if const { !T::__IS_INTEGER } {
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
