//! What `top_k` and `nth_smallest` need to take bars from a sample, as in Floyd and Rivest's method.

use super::shuffle::scramble;
use crate::memory::Visitor;
use crate::op::capture::Capture;
use crate::op::compose::{OnPair, Then};
use crate::sealed::Sealed;
use crate::trace::{Builder, Member, Sym};
use crate::view::{Slice, View, ViewExt, counting};
use crate::{Element, Op, System, Vector, op};

/// Positions below `len`, each drawn anew, so that no order or period of the input biases any part of a sample.
pub fn picks(count: usize, len: usize) -> impl View<Item = usize> {
    counting(0..count).map(op!(|at: usize| {
        let fraction = (scramble(at as u32) as u64) << 32 | scramble(!(at as u32)) as u64;
        ((fraction as u128 * len as u128) >> 64) as usize
    }))
}

/// About the cube root, which leaves little to do both with the sample and with the items that pass its bars.
pub fn stride_for(len: usize) -> usize {
    1 << len.ilog2().div_ceil(3)
}

/// Four standard deviations above a count.
pub fn at_most(count: usize) -> usize {
    count + 4 * count.isqrt() + 8
}

/// `relation(item, bars[rank])`. The bar stays on the device, which spares a wait.
pub fn against<T: Element, S: System>(
    bars: &Vector<T, S>,
    rank: usize,
    relation: impl Op<(T, T), Output = bool>,
) -> impl Op<(T,), Output = bool> {
    Then(WithBar(bars.slice(rank..=rank)), OnPair(relation))
}

/// Pairs an item with the only one of a slice. After a test of the index, a GPU would load that anew for each.
struct WithBar<'a, T, S>(Slice<'a, T, S>);

impl<T: Element, S: System> Op<(T,)> for WithBar<'_, T, S> {
    const SEALED: Sealed = Sealed;
    type Output = (T, T);

    #[inline(always)]
    unsafe fn apply(&self, (item,): (T,)) -> (T, T) {
        // SAFETY: the caller can address the slice, which is not empty.
        (item, unsafe { *Capture::on_host(&self.0).get_unchecked(0) })
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.show(visitor);
    }

    fn trace(&self, builder: &Builder, only: Sym<(T,)>) -> Sym<(T, T)> {
        let [item, bar] = [only.erase(), self.0.declare(builder).erase()]
            .map(|whole| builder.read(builder.member::<_, T>(whole, Member::Nth(0))).erase());
        builder.tuple(&[item, bar])
    }
}
