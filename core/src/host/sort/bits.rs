//! The bits by which keys ascend: which of them vary, and how to read some as a digit.

use std::ops::Range;

use crate::Op;
use crate::error::BadIndex;
use crate::host::loops::compare_neighbours;
use crate::op::order::Order;
use crate::view::View;

/// Some of a key's bits.
pub type Mask = u128;

/// All the bits of a key that has digits.
pub const fn key_mask<T, O: Order<T>>() -> Mask {
    match O::RADIX {
        Some(radix) => !Mask::MAX.unbounded_shl(8 * radix.bytes as u32),
        None => 0,
    }
}

/// The number by which an item ascends.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
#[inline(always)]
pub unsafe fn bits_of<T, O: Order<T>>(order: &O, item: T) -> u128 {
    // SAFETY: the caller has host access to what the key captures.
    let key = unsafe { order.key().apply((item,)) };
    let is_descending = const { matches!(O::RADIX, Some(radix) if radix.descending) };
    let (bits, all) = (O::Less::order_bits((key, key)), const { key_mask::<T, O>() });
    all & if is_descending { !bits } else { bits }
}

/// Up to `count` of the highest bits of a mask.
pub fn highest(mask: Mask, count: u32) -> Mask {
    let (mut low, mut taken) = (Mask::BITS - mask.leading_zeros(), 0);
    while taken < count && low > 0 {
        low = low.saturating_sub(count - taken);
        taken = (mask >> low).count_ones();
    }
    mask & Mask::MAX.unbounded_shl(low)
}

/// Reads up to 64 of a key's bits as one number.
#[derive(Clone, Copy)]
pub struct Field {
    mask: Mask,
    /// How many lie in the mask's lower half.
    lower_width: u32,
    /// Where the bits start, if they are adjacent and are read with a shift.
    shift: Option<u32>,
}

impl Field {
    /// The mask is some neighbouring bits of one from [`Survey::unsorted_bits`].
    #[inline]
    pub fn new(mask: Mask) -> Self {
        let shift = (!can_extract()).then(|| mask.trailing_zeros() % Mask::BITS);
        Self { mask, lower_width: (mask as u64).count_ones(), shift }
    }

    pub fn mask(&self) -> Mask {
        self.mask
    }

    pub fn width(&self) -> u32 {
        self.mask.count_ones()
    }

    /// # Safety
    /// The caller has [host access](crate::host#host-access).
    #[inline(always)]
    pub unsafe fn of<T, O: Order<T>>(&self, order: &O, item: T) -> u64 {
        let is_narrow = const { key_mask::<T, O>() <= u64::MAX as Mask };
        // SAFETY: the caller has host access, and there is a shift unless bits can be extracted.
        unsafe {
            let bits = bits_of(order, item);
            let lower = || extract(bits as u64, self.mask as u64);
            match self.shift {
                Some(shift) if is_narrow => (bits as u64 & self.mask as u64).wrapping_shr(shift),
                Some(shift) => ((bits & self.mask) >> shift) as u64,
                None if is_narrow => lower(),
                None => {
                    let upper = extract((bits >> 64) as u64, (self.mask >> 64) as u64);
                    upper.wrapping_shl(self.lower_width) | lower()
                }
            }
        }
    }
}

/// Whether [`extract`] is there and fast. AMD's took hundreds of cycles until the generation that has VAES.
#[inline]
fn can_extract() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("bmi2")
        && (!is_x86_feature_detected!("sse4a") || is_x86_feature_detected!("vaes"));
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Packs the bits that a mask picks.
///
/// # Safety
/// [`can_extract`] holds.
#[inline(always)]
unsafe fn extract(mut _bits: u64, _mask: u64) -> u64 {
    // SAFETY: the processor has it. Assembly, since the intrinsic would be a call in code built without BMI2.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!(
            "pext {bits}, {bits}, {mask}",
            bits = inout(reg) _bits,
            mask = in(reg) _mask,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    _bits
}

/// What some keys are like.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    pub varying: Mask,
    pub is_unsorted: bool,
}

impl Survey {
    /// Looks at the `open` bits, and stops once it has seen that all must be sorted.
    ///
    /// # Safety
    /// The caller has [host access](crate::host#host-access). The range is not empty.
    pub unsafe fn of<D: View>(
        data: &D,
        range: Range<usize>,
        order: &impl Order<D::Item>,
        open: Mask,
    ) -> Result<Self, BadIndex> {
        const MAX_STEP: usize = 1 << 10;
        let (mut survey, mut start, mut step) = (Self::default(), range.start + 1, 32);
        while start < range.end && survey.unsorted_bits() != open {
            let later = start..range.end.min(start + step);
            // SAFETY: the caller has host access to the range, which holds each of these and the one before.
            let (changes, descends) = unsafe { compare_neighbours(data, later, order)? };
            survey.varying |= changes & open;
            survey.is_unsorted |= descends;
            (start, step) = (start + step, MAX_STEP.min(2 * step));
        }
        Ok(survey)
    }

    /// The bits that are left to sort by. Those between them count too, unless a field can pass over them.
    #[inline]
    pub fn unsorted_bits(self) -> Mask {
        match self.varying {
            _ if !self.is_unsorted => 0,
            bits if bits == 0 || can_extract() => bits,
            bits => Mask::MAX >> bits.leading_zeros() & Mask::MAX << bits.trailing_zeros(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::op::order::by;
    use crate::ops::Less;

    /// A machine runs only one of the two ways otherwise.
    #[test]
    fn a_shift_reads_what_extraction_does() {
        let key = 0x0123_4567_89AB_CDEF_FEDC_BA98_7654_3210u128;
        for (low, width) in [(0, 8), (20, 44), (60, 8), (64, 48), (120, 8)] {
            let (ones, narrow) = ((1 << width) - 1, u128::from(key as u64));
            let field = Field::new(ones << low);
            for field in [field, Field { shift: Some(low), ..field }] {
                // SAFETY: the orders capture nothing.
                unsafe {
                    assert_eq!(u128::from(field.of(&by(Less), key)), key >> low & ones);
                    assert_eq!(u128::from(field.of(&by(Less), key as u64)), narrow >> low & ones);
                }
            }
        }
    }
}
