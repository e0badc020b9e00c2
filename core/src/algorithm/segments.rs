use crate::op::compose::cast;
use crate::ops::Plus;
use crate::primitive::{Backend, ScanKind, check, elementwise, reduce, scan};
use crate::view::{Borrowed, Sink, View, ViewExt};
use crate::{Error, IndexType, Result, op};

pub fn counts_to_offsets<O: IndexType>(
    backend: &impl Backend,
    counts: impl View<Item: IndexType>,
    offsets: &impl Sink<Item = O>,
) -> Result<usize> {
    counts.check()?;
    check::output(backend, offsets, counts.len().checked_add(1).ok_or(Error::TooLong)?)?;
    let add = op!(|a: usize, b: usize| a.saturating_add(b));
    let total = reduce::reduce(backend, &Borrowed(&counts).map(cast::<usize>()), Some(0), &add)?
        .unwrap_or(0);
    // A sum that stopped growing is past every type.
    check::fits::<O>("the total of the counts", total)?;
    if total == usize::MAX {
        return Err(Error::TooLong);
    }
    backend.raw_as_one_call(|backend| {
        let ends = Borrowed(offsets).slice(1..=counts.len());
        // SAFETY: the policy borrowed the counts and the offsets apart.
        unsafe {
            scan::scan(backend, &counts.map(cast::<O>()), &ends, ScanKind::Inclusive(None), &Plus)?
        };
        elementwise::fill(backend, &Borrowed(offsets).slice(..1), O::ZERO).map(|()| total)
    })
}
