use super::order::Radix;
use super::{Exact, Op, OpOn};
use crate::sealed::Sealed;
use crate::trace::{Builder, Sym};

/// A view or an operator that is lent to a call; see [`Sequence::by_ref`](crate::view::Sequence::by_ref) and [`OpOn::by_ref`].
#[must_use]
pub struct Borrowed<'a, T>(#[doc(hidden)] pub &'a T);

impl<S, A, F: OpOn<S, A>> OpOn<S, A> for Borrowed<'_, F> {
    const SEALED: Sealed = Sealed;
}

impl<A, F: Op<A>> Op<A> for Borrowed<'_, F> {
    super::holds!(0);
    const EXACT: Option<Exact> = F::EXACT;
    const FIELDWISE: Option<impel_ir::BinOp> = F::FIELDWISE;
    const RADIX: Option<Radix> = F::RADIX;
    type Output = F::Output;

    #[inline(always)]
    fn order_bits(arguments: A) -> u128 {
        F::order_bits(arguments)
    }

    #[inline(always)]
    unsafe fn apply(&self, arguments: A) -> F::Output {
        // SAFETY: the caller can address our captures, which are the lender's.
        unsafe { self.0.apply(arguments) }
    }

    fn trace(&self, builder: &Builder, arguments: Sym<A>) -> Sym<F::Output> {
        self.0.trace(builder, arguments)
    }
}
