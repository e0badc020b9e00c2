use std::mem::MaybeUninit;

use impel_core::Element;
use impel_core::backend::{Access, Span, Visitor};

/// The bytes of a kernel's `Args`: each value at its own alignment, as C++ lays out a struct.
/// What does not fit is dropped; code generation refuses such a call before it can be launched.
pub struct Arguments {
    bytes: [MaybeUninit<u8>; Self::MOST_BYTES],
    len: usize,
}

impl Arguments {
    /// A kernel's parameters may take 4,096 bytes in all, of which `Launch` needs some.
    pub const MOST_BYTES: usize = 4000;

    #[inline]
    pub fn new() -> Self {
        Self { bytes: [MaybeUninit::uninit(); Self::MOST_BYTES], len: 0 }
    }

    #[inline]
    pub fn push<T>(&mut self, value: &T) {
        let start = self.len.next_multiple_of(align_of::<T>());
        self.len = start + size_of::<T>();
        if let Some(place) = self.bytes.get_mut(start..self.len) {
            // SAFETY: the place has the value's size, and may hold its padding.
            unsafe {
                place
                    .as_mut_ptr()
                    .copy_from_nonoverlapping(std::ptr::from_ref(value).cast(), place.len())
            };
        }
    }

    /// A `Slice` of C++.
    #[inline]
    pub fn push_slice(&mut self, address: *mut u8, len: usize) {
        self.push(&[address.expose_provenance(), len]);
    }

    pub(super) fn as_ptr(&self) -> *const u8 {
        self.bytes.as_ptr().cast()
    }
}

impl Visitor for Arguments {
    #[inline]
    fn value<T: Element>(&mut self, value: &T) {
        self.push(value);
    }

    #[inline]
    fn buffer(&mut self, span: Span<'_>, len: usize, _: Access) {
        self.push_slice(span.address(), len);
    }
}
