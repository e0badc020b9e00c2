use std::mem::MaybeUninit;
use std::ops::Range;

use super::cache::{STAGE_BYTES, Store, bypasses_cache};
use super::loops::copy_to;
pub use super::loops::update;
use crate::Host;
use crate::error::BadIndex;
use crate::memory::Span;
use crate::view::{Sink, SliceMut, View};

#[repr(align(256))]
struct Stage([MaybeUninit<u8>; STAGE_BYTES]);

/// Copies one range of the input to the same range of the output.
///
/// # Safety
/// The caller has [host access](crate::host#host-access).
pub unsafe fn copy<V: View, O: Sink<Item = V::Item>>(
    input: &V,
    output: &O,
    range: Range<usize>,
) -> Result<(), BadIndex> {
    let suits_stage = size_of::<V::Item>() <= align_of::<Stage>();
    let Some(items) = output.first_place().filter(|_| suits_stage && bypasses_cache(input, output))
    else {
        // SAFETY: the caller has host access to this range of both.
        return unsafe { copy_to(input, range.clone(), output, range.start) };
    };
    let (mut stage, store) = (Stage([MaybeUninit::uninit(); STAGE_BYTES]), Store::new(true));
    let (span, step) = (Span::of_mut_slice(&mut stage.0), STAGE_BYTES / size_of::<V::Item>());
    for start in range.clone().step_by(step) {
        let end = range.end.min(start + step);
        // SAFETY: the caller has host access to this range of both; the stage is aligned for the items, and
        // is filled before it is read.
        unsafe {
            copy_to(input, start..end, &SliceMut::<V::Item, Host>::new(span), 0)?;
            store.copy(span.address().cast(), items.add(start), end - start);
        }
    }
    Ok(())
}
