use crate::ops::Plus;
use crate::primitive::{Backend, by_key, check, reduce};
use crate::view::{Borrowed, Sink, View, ViewExt, constant, heads};
use crate::{IndexType, Op, Result, op};

pub fn run_length_encode<V: View, C: IndexType>(
    backend: &impl Backend,
    (input, equal): (&V, impl Op<(V::Item, V::Item), Output = bool>),
    outputs: (&impl Sink<Item = V::Item>, &impl Sink<Item = C>),
) -> Result<usize> {
    if input.len() > C::MAX.__to_usize() {
        let longest = longest_run(backend, heads(Borrowed(input), Borrowed(&equal)))?;
        check::fits::<C>("the length of a run", longest)?;
    }
    by_key::reduce(backend, (input, equal), &constant(C::ONE, input.len()), outputs, &Plus)
}

fn longest_run(backend: &impl Backend, heads: impl View<Item = bool>) -> Result<usize> {
    /// The first and last heads among some items, and the widest gap between two. It has no head if
    /// the first is `NONE`.
    type Heads = (usize, usize, usize);
    const NONE: usize = usize::MAX;
    let len = heads.len();
    let each = heads.enumerate().map(op!(|(at, is_head): (usize, bool)| (
        if is_head { at } else { NONE },
        at,
        0usize
    )));
    let join = op!(|a: Heads, b: Heads| match (a.0, b.0) {
        (NONE, _) => b,
        (_, NONE) => a,
        _ => (a.0, b.1, a.2.max(b.2).max(b.0 - a.1)),
    });
    Ok(reduce::reduce(backend, &each, None, &join)?.map_or(0, |(_, last, gap)| gap.max(len - last)))
}
