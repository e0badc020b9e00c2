//! Packs the items that a mask picks, up to eight at a time, which compilers do not do unasked.

use std::mem::MaybeUninit;

use crate::Element;

pub const BATCH_LEN: usize = 64;
pub type Batch<T> = [MaybeUninit<T>; BATCH_LEN];

/// Whether [`compress`] serves these items on this machine.
#[inline]
pub fn can_compress<T: Element>() -> bool {
    #[cfg(target_arch = "x86_64")]
    return T::ONE_WORD && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// For each mask, the numbers of its set bits.
#[cfg(target_arch = "x86_64")]
static PICKS: [[u8; 8]; 256] = {
    let (mut picks, mut mask) = ([[0; 8]; 256], 0);
    while mask < 256 {
        let (mut rest, mut at) = (mask as u8, 0);
        while rest != 0 {
            picks[mask][at] = rest.trailing_zeros() as u8;
            (rest, at) = (rest & (rest - 1), at + 1);
        }
        mask += 1;
    }
    picks
};

/// Writes the picked items from `to` on, and leaves anything in the rest of a batch's room there.
///
/// # Safety
/// [`can_compress`] holds, the batch is full, and `to` has room for a batch.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
pub unsafe fn compress<T>(batch: &Batch<T>, mut mask: u64, mut to: *mut T) {
    use std::arch::x86_64::*;
    /// Each bit twice, for items of two words.
    const DOUBLED: [u8; 16] =
        [0, 3, 12, 15, 48, 51, 60, 63, 192, 195, 204, 207, 240, 243, 252, 255];
    let lanes = (32 / size_of::<T>()).min(8);
    for items in batch.chunks_exact(lanes) {
        let picked = mask as usize & ((1 << lanes) - 1);
        let words = if lanes == 8 { picked } else { DOUBLED[picked % 16].into() };
        // SAFETY: the caller has checked for AVX2, and gives places for every item; no more have been
        // written than read.
        unsafe {
            let (from, picks) = (items.as_ptr(), _mm_loadl_epi64(PICKS[words].as_ptr().cast()));
            match size_of::<T>() {
                1 => _mm_storel_epi64(
                    to.cast(),
                    _mm_shuffle_epi8(_mm_loadl_epi64(from.cast()), picks),
                ),
                2 => {
                    let low_bytes = _mm_add_epi8(picks, picks);
                    let order =
                        _mm_unpacklo_epi8(low_bytes, _mm_add_epi8(low_bytes, _mm_set1_epi8(1)));
                    _mm_storeu_si128(
                        to.cast(),
                        _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), order),
                    );
                }
                _ => {
                    let (items, order) =
                        (_mm256_loadu_si256(from.cast()), _mm256_cvtepu8_epi32(picks));
                    _mm256_storeu_si256(to.cast(), _mm256_permutevar8x32_epi32(items, order));
                }
            }
            to = to.add(picked.count_ones() as usize);
        }
        mask >>= lanes;
    }
}

/// # Safety
/// [`can_compress`] holds, which here it never does.
#[cfg(not(target_arch = "x86_64"))]
pub unsafe fn compress<T>(_: &Batch<T>, _: u64, _: *mut T) {
    unreachable!()
}
