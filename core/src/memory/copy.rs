//! Copies between containers, within a system or across two.

use std::mem::MaybeUninit;

use super::{Scratch, SelectSystem, SharedResource, Span};
use crate::system::{DeviceId, Plain};
use crate::{Element, Error, Result};

/// A copy between two devices passes through the host in pieces of this size.
const MAX_STAGE_BYTES: usize = 64 << 20;

/// Items that lie side by side in one system: a slice, array, `Vec`, [`Vector`](crate::Vector)
/// or part of a vector.
///
/// # Safety
/// `span` gives valid items in that system, which nothing writes while they are borrowed.
pub unsafe trait Contiguous {
    /// The type of the items.
    type Item: Element;
    /// Their system.
    type System;

    /// Where the items lie, once earlier work on them is in order.
    fn span(&self) -> Result<Span<'_>>;
}

/// A [`Contiguous`] container that can be written to.
///
/// # Safety
/// `span_mut` gives items that may be written, and that nothing else uses while they are borrowed.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be copied into")]
pub unsafe trait ContiguousMut: Contiguous {
    /// Where the items lie, for writing.
    fn span_mut(&mut self) -> Result<Span<'_>>;
}

macro_rules! plain {
    ($container:ty $(, $N:ident)?) => {
        // SAFETY: the span is a shared borrow of the items.
        unsafe impl<T: Element $(, const $N: usize)?> Contiguous for $container {
            type Item = T;
            type System = Plain;

            fn span(&self) -> Result<Span<'_>> {
                Ok(Span::of_slice(self))
            }
        }

        // SAFETY: the span is an exclusive borrow of the items.
        unsafe impl<T: Element $(, const $N: usize)?> ContiguousMut for $container {
            fn span_mut(&mut self) -> Result<Span<'_>> {
                Ok(Span::of_mut_slice(self))
            }
        }
    };
}
plain!([T]);
plain!(Vec<T>);
plain!([T; N], N);

/// Copies all of `from` over all of `to`, within a system or across two. The lengths must match.
/// It returns when the copy is done.
///
/// To copy a view, use [`ExecutionPolicy::copy`](crate::ExecutionPolicy::copy).
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let mut vector = Seq.vector::<u32>(4)?;
/// copy(&[7, 8], &mut vector.slice_mut(1..3))?;
/// assert_eq!(vector.to_vec()?, [0, 7, 8, 0]);
/// # Ok::<(), impel::Error>(())
/// ```
pub fn copy<A, B>(from: &A, to: &mut B) -> Result<()>
where
    A: Contiguous<System: SelectSystem<B::System>> + ?Sized,
    B: ContiguousMut<Item = A::Item> + ?Sized,
{
    crate::element::assert_sized::<A::Item>();
    let (from, to) = (from.span()?, to.span_mut()?);
    let len = |span: Span| span.bytes() / size_of::<A::Item>();
    Error::unless_same_len("the destination", len(from), len(to))?;
    // SAFETY: the lengths match, and `to` is borrowed exclusively.
    unsafe { A::System::transfer(from, to) }
}

/// # Safety
/// `from` is one valid `T`.
pub(crate) unsafe fn read_item<T, S: SelectSystem<Plain>>(from: Span<'_>) -> Result<T> {
    let mut item = [MaybeUninit::<T>::uninit()];
    // SAFETY: both spans are one item long, and a transfer that succeeds fills the second.
    unsafe {
        S::transfer(from, Span::of_mut_slice(&mut item))?;
        Ok(item[0].assume_init_read())
    }
}

/// # Safety
/// As for [`SelectSystem::transfer`].
pub(crate) unsafe fn transfer(from: Span<'_>, to: Span<'_>) -> Result<()> {
    let bytes = from.bytes();
    if bytes == 0 {
        return Ok(());
    }
    let [source, target] =
        [from, to].map(|span| span.owner().filter(|owner| owner.device() != DeviceId::HOST));
    // SAFETY: the caller lends two spans of one size, which are apart; a side with no device is addressable.
    unsafe {
        match (source, target) {
            (None, None) => {
                to.address().copy_from_nonoverlapping(from.address(), bytes);
                Ok(())
            }
            (None, Some(target)) => target.upload(to.offset(), from.address(), bytes),
            (Some(source), None) => source.download(from.offset(), to.address(), bytes),
            (Some(source), Some(target)) if source.device() == target.device() => {
                target.copy_from(to.offset(), from)
            }
            (Some(source), Some(target)) => {
                let most = bytes.min(MAX_STAGE_BYTES);
                let stage = Scratch::<u8>::new(&SharedResource::GLOBAL, most)?;
                for done in (0..bytes).step_by(most) {
                    let step = most.min(bytes - done);
                    source.download(from.offset() + done, stage.at(0), step)?;
                    target.upload(to.offset() + done, stage.at(0), step)?;
                }
                Ok(())
            }
        }
    }
}
