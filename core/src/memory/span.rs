use std::marker::PhantomData;

use super::Memory;
use crate::system::DeviceId;

/// A borrowed range of bytes on some device.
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
    pub fn owner(&self) -> Option<&'a dyn Memory> {
        self.owner
    }

    /// How many bytes of the owner come before the span.
    pub fn offset(&self) -> usize {
        self.owner.map_or(0, |owner| self.address.addr() - owner.address().addr())
    }

    /// Where the span starts, in its device's address space.
    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.address
    }

    /// The span's size.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The device that holds the bytes.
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
