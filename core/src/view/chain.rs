use impel_ir::Node;

use super::{Sequence, View};
use crate::error::BadIndex;
use crate::memory::Visitor;
use crate::sealed::Sealed;
use crate::system::On;
use crate::trace::Builder;
use crate::{Error, Result};

/// The view of [`ViewExt::chain`](super::ViewExt::chain).
#[derive(Clone, Copy)]
#[must_use]
pub struct Chain<A, B> {
    pub(super) first: A,
    pub(super) second: B,
}

impl<A: Sequence, B: Sequence<Item = A::Item>> Sequence for Chain<A, B> {
    const SEALED: Sealed = Sealed;
    type Item = A::Item;

    #[inline]
    fn len(&self) -> usize {
        self.first.len().saturating_add(self.second.len())
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        self.first.visit(visitor);
        self.second.visit(visitor);
        visitor.value(&self.first.len());
    }

    fn check(&self) -> Result<()> {
        self.first.check().and(self.second.check())?;
        self.first.len().checked_add(self.second.len()).map(drop).ok_or(Error::TooLong)
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Chain {
            first: Box::new(self.first.trace(builder)),
            second: Box::new(self.second.trace(builder)),
            seam: builder.param::<usize>(),
        }
    }
}

impl<A: View, B: View<Item = A::Item>> View for Chain<A, B> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<A::Item, BadIndex> {
        // SAFETY: the caller can address both parts; the index falls in one part or the other.
        unsafe {
            match index.checked_sub(self.first.len()) {
                None => self.first.read(index),
                Some(index) => self.second.read(index),
            }
        }
    }
}

impl<S, A: On<S>, B: On<S>> On<S> for Chain<A, B> {}
