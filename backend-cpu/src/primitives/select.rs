//! Partitions in place.

use impel_core::Result;
use impel_core::backend::{Sink, View};
use impel_core::host::{self, HUGE_PAGE_BYTES, Workers, touch_pages};

use crate::Par;

const MIN_TOUCHED_BYTES: usize = 4 * HUGE_PAGE_BYTES;
const SAMPLES: usize = 256;

/// `no` is new memory, which all the threads would fill from its front. They would then wait together for
/// each huge page to be cleared, so first each touches pages of its own, as far as a sample says is needed.
///
/// # Safety
/// As for `Backend::raw_partition_in_place`.
pub unsafe fn partition_in_place<D: View + Sink, N: Sink<Item = D::Item>>(
    par: &Par,
    items: &impl View<Item = (bool, D::Item)>,
    data: &D,
    no: &N,
) -> Result<usize> {
    let (len, size) = (items.len(), size_of::<D::Item>());
    // SAFETY: the arguments are checked and on the host, and each range of `no` goes to one thread.
    unsafe {
        let first = no.first_place().filter(|_| len >= MIN_TOUCHED_BYTES / size);
        let Some(offset) = first.map(|it| it.addr() % HUGE_PAGE_BYTES) else {
            return host::select::partition_in_place(par, items, data, no);
        };
        // With a margin for the error of the sample.
        let mut rejected = SAMPLES / 32;
        for sample in 0..SAMPLES {
            rejected += usize::from(!items.read(len / SAMPLES * sample)?.0);
        }
        let end = offset + (len / SAMPLES * rejected).min(no.len()) * size;
        par.with_crew(|par| {
            par.share_ranges(end, HUGE_PAGE_BYTES, &|page| {
                let bytes = page.start.saturating_sub(offset)..page.end - offset;
                no.first_place()
                    .inspect(|it| touch_pages(it.byte_add(bytes.start).cast(), bytes.len()));
                Ok(())
            })?;
            host::select::partition_in_place(par, items, data, no)
        })
    }
}
