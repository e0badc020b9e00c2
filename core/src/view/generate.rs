//! Views with no memory behind them.

use std::marker::PhantomData;
use std::ops::Range;

use impel_ir::Node;

use super::{Sequence, Sink, View};
use crate::error::BadIndex;
use crate::memory::Visitor;
use crate::sealed::Sealed;
use crate::system::On;
use crate::trace::Builder;
use crate::{Element, Error, Integer, Num, Result};

/// The view of [`counting`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Counting<T> {
    start: T,
    /// `None` if a `usize` cannot hold it.
    len: Option<usize>,
}

/// The integers of a range, in order.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// assert_eq!(Seq.collect(counting(-1..3))?.to_vec()?, [-1, 0, 1, 2]);
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "counting_iterator", alias = "sequence", alias = "tabulate", alias = "generate")]
pub fn counting<T: Integer>(range: Range<T>) -> Counting<T> {
    let len = if range.is_empty() {
        0
    } else {
        range.end.cast::<u128>().wrapping_sub(range.start.cast())
    };
    Counting { start: range.start, len: len.try_into().ok() }
}

impl<T: Integer> Sequence for Counting<T> {
    const SEALED: Sealed = Sealed;
    type Item = T;

    #[inline]
    fn len(&self) -> usize {
        self.len.unwrap_or(usize::MAX)
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.value(&self.start);
    }

    fn check(&self) -> Result<()> {
        self.len.map(drop).ok_or(Error::TooLong)
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Counting { start: builder.param::<T>() }
    }
}

impl<T: Integer> View for Counting<T> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, index: usize) -> Result<T, BadIndex> {
        Ok(self.start.__plus(index.cast()))
    }
}

impl<T, S> On<S> for Counting<T> {}

/// The view of [`constant`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Constant<T> {
    value: T,
    len: usize,
}

/// One value, `len` times.
#[doc(alias = "constant_iterator")]
pub fn constant<T: Element>(value: T, len: usize) -> Constant<T> {
    crate::element::assert_sized::<T>();
    Constant { value, len }
}

impl<T: Element> Sequence for Constant<T> {
    const SEALED: Sealed = Sealed;
    type Item = T;

    #[inline]
    fn len(&self) -> usize {
        self.len
    }

    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.value(&self.value);
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn trace(&self, builder: &Builder) -> Node {
        Node::Constant { value: builder.param::<T>() }
    }
}

impl<T: Element> View for Constant<T> {
    super::lent_by_value!();

    #[inline(always)]
    unsafe fn read(&self, _: usize) -> Result<T, BadIndex> {
        Ok(self.value)
    }
}

impl<T, S> On<S> for Constant<T> {}

/// The output of [`discard`].
#[derive(Clone, Copy)]
#[must_use]
pub struct Discard<T>(PhantomData<T>);

/// An output of any length that keeps nothing.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut seconds = [0; 2];
/// Seq.copy(&[(1, 2), (3, 4)], zip((discard(), &mut seconds)))?;
/// assert_eq!(seconds, [2, 4]);
/// # Ok::<(), impel::Error>(())
/// ```
#[doc(alias = "discard_iterator")]
pub fn discard<T: Element>() -> Discard<T> {
    Discard(PhantomData)
}

impl<T: Element> Sequence for Discard<T> {
    const SEALED: Sealed = Sealed;
    const ANY_LEN: bool = true;
    type Item = T;

    fn len(&self) -> usize {
        usize::MAX
    }

    fn visit(&self, _: &mut impl Visitor) {}

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn trace(&self, _: &Builder) -> Node {
        Node::Discard { item: T::ty() }
    }
}

impl<T: Element> Sink for Discard<T> {
    const ATOMIC: bool = true;
    super::spare_like!(super::SliceMut<'static, T, crate::Host>);

    #[inline(always)]
    unsafe fn write(&self, _: usize, _: T) {}

    #[inline(always)]
    unsafe fn write_atomic(&self, _: usize, _: T) {}
}

impl<T, S> On<S> for Discard<T> {}

/// Set flags, which unlike a `constant` are known when compiling.
pub fn always(len: usize) -> impl View<Item = bool> {
    super::Map { inner: constant(false, len), op: crate::op!(|_: bool| true) }
}
