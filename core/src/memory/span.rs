use std::marker::PhantomData;

use super::Memory;
use crate::system::DeviceId;

/// A borrowed range of bytes on some device.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::{Access, DeviceId, Span, Visitor};
///
/// struct Check;
///
/// impl Visitor for Check {
///     fn value<T: Element>(&mut self, _: &T) {}
///
///     fn buffer(&mut self, span: Span<'_>, _: usize, access: Access) {
///         assert_eq!((span.offset(), span.bytes(), span.device()), (4, 8, DeviceId::HOST));
///         assert_eq!(span.address(), span.owner().unwrap().address().wrapping_add(4));
///         assert_eq!(access, Access::Read);
///     }
/// }
///
/// Seq.vector::<u32>(3)?.slice(1..).visit(&mut Check);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Span<'a> {
    owner: Option<&'a dyn Memory>,
    address: *mut u8,
    bytes: usize,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: a span only describes memory; every access through it is unsafe.
unsafe impl Send for Span<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Span<'_> {}

impl<'a> Span<'a> {
    /// The allocation that holds the bytes, or `None` for the memory of a slice or `Vec`.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::backend::{DeviceId, Span};
    /// fn is_in_a_vector(span: Span<'_>) -> bool {
    ///     span.owner().is_some()
    /// }
    /// ```
    pub fn owner(&self) -> Option<&'a dyn Memory> {
        self.owner
    }

    /// How many bytes of the owner come before the span.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::backend::{DeviceId, Span};
    /// fn range_in_owner(span: Span<'_>) -> std::ops::Range<usize> {
    ///     span.offset()..span.offset() + span.bytes()
    /// }
    /// ```
    pub fn offset(&self) -> usize {
        self.owner.map_or(0, |owner| self.address.addr() - owner.address().addr())
    }

    /// Where the span starts, in its device's address space.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::backend::{DeviceId, Span};
    /// fn suits_wide_loads(span: Span<'_>) -> bool {
    ///     span.address().addr() % 16 == 0
    /// }
    /// ```
    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.address
    }

    /// The span's size.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::backend::{DeviceId, Span};
    /// fn len_of<T>(span: Span<'_>) -> usize {
    ///     span.bytes() / size_of::<T>()
    /// }
    /// ```
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The device that holds the bytes.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use impel::backend::{DeviceId, Span};
    /// fn is_on_host(span: Span<'_>) -> bool {
    ///     span.device() == DeviceId::HOST
    /// }
    /// ```
    #[inline]
    pub fn device(&self) -> DeviceId {
        self.owner.map_or(DeviceId::HOST, Memory::device)
    }

    #[inline]
    pub(crate) fn within(owner: &'a dyn Memory, address: *mut u8, bytes: usize) -> Self {
        Self { owner: Some(owner), address, bytes, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn of_slice<T>(items: &'a [T]) -> Self {
        let (address, bytes) = (items.as_ptr().cast_mut().cast(), size_of_val(items));
        Self { owner: None, address, bytes, borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn of_mut_slice<T>(items: &'a mut [T]) -> Self {
        let (bytes, address) = (size_of_val(items), items.as_mut_ptr().cast());
        Self { owner: None, address, bytes, borrow: PhantomData }
    }

    /// The span of `len` items from position `start`, which must lie within this one.
    #[inline]
    pub(crate) fn part<T>(self, start: usize, len: usize) -> Self {
        debug_assert!((start + len) * size_of::<T>() <= self.bytes);
        let address = self.address.wrapping_add(start * size_of::<T>());
        Self { address, bytes: len * size_of::<T>(), ..self }
    }
}
