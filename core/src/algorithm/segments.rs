use crate::op::compose::cast;
use crate::ops::Plus;
use crate::primitive::{Backend, ScanKind, check, elementwise, reduce, scan, search};
use crate::view::{Borrowed, Sink, View, ViewExt};
use crate::{Error, IndexType, Result, op};

pub fn counts_to_offsets<C: IndexType, O: IndexType>(
    backend: &impl Backend,
    counts: impl View<Item = C>,
    offsets: &impl Sink<Item = O>,
) -> Result<usize> {
    counts.check()?;
    check::output(backend, offsets, counts.len().checked_add(1).ok_or(Error::TooLong)?)?;
    let add = op!(|a: usize, b: usize| a.saturating_add(b));
    let total = reduce::reduce(backend, &Borrowed(&counts).map(cast::<usize>()), Some(0), &add)?
        .unwrap_or(0);
    if C::MIN < C::ZERO && total > isize::MAX as usize {
        let are_negative = Borrowed(&counts).map(cast::<i64>()).map(op!(|count: i64| count < 0));
        if let Some(index) = search::find(backend, &are_negative)? {
            return Err(Error::NegativeCount { index });
        }
    }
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
