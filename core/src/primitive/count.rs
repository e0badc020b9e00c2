use super::{Backend, elementwise};
use crate::op::compose::cast;
use crate::ops::Plus;
use crate::view::{Borrowed, Sink, View, ViewExt, Zip, always};
use crate::{IndexType, Result, Vector, op};

/// The default of [`Backend::raw_count`], as sums scattered to the bins.
///
/// # Safety
/// As for that method.
pub unsafe fn derived_count<K: IndexType>(
    backend: &impl Backend,
    keys: &impl View<Item = K>,
    bins: Option<&impl View<Item = usize>>,
    counts: &impl Sink<Item = u32>,
) -> Result<()> {
    backend.raw_as_one_call(|backend| {
        let (places, more) = bins.map_or((counts.len(), 0), |bins| (bins.len(), counts.len()));
        let mut scratch = Vector::<u32, _>::zeroed(backend, places.saturating_add(more))?;
        let (by_key, by_bin) = scratch.split_at_mut(places);
        let (keys, ones) =
            (Borrowed(keys).map(cast::<usize>()), always(keys.len()).map(op!(|_: bool| 1u32)));
        let within = |len: usize| op!(|(place, weight): (usize, u32)| (place < len, place, weight));
        // SAFETY: the arguments have passed the checks, and the vector is the backend's own.
        unsafe {
            backend.raw_scatter_reduce(&Zip((keys, ones)).map(within(places)), &by_key, &Plus)?;
            if let Some(bins) = bins {
                let moves = Zip((Borrowed(bins), Borrowed(&by_key))).map(within(more));
                backend.raw_scatter_reduce(&moves, &by_bin, &Plus)?;
            }
        }
        elementwise::copy(backend, if bins.is_some() { &by_bin } else { &by_key }, counts)
    })
}
