use std::mem::MaybeUninit;

use impel_core::Element;
use impel_core::backend::{Access, Span, Visitor};

use super::DeviceMemory;

/// The bytes of a kernel's `Args`: each value at its own alignment, as C++ lays out a struct.
/// What does not fit is dropped; code generation refuses such a call before it can be launched.
#[derive(Clone)]
pub struct Arguments {
    bytes: [MaybeUninit<u8>; Self::MOST_BYTES],
    len: usize,
    /// The memory behind the buffers, where this backend made it.
    buffers: Vec<(*const DeviceMemory, Access)>,
    has_strangers: bool,
}

impl Arguments {
    /// A kernel's parameters may take 4,096 bytes in all, of which `Launch` needs some.
    pub const MOST_BYTES: usize = 4000;

    #[inline]
    pub fn new() -> Self {
        Self {
            bytes: [MaybeUninit::uninit(); Self::MOST_BYTES],
            len: 0,
            buffers: Vec::new(),
            has_strangers: false,
        }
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

    /// These and one more.
    pub fn and<T>(&self, value: &T) -> Self {
        let mut more = self.clone();
        more.push(value);
        more
    }

    /// A `Slice` of C++.
    #[inline]
    pub fn push_slice(&mut self, address: *mut u8, len: usize) {
        self.push(&[address.expose_provenance(), len]);
    }

    /// # Safety
    /// The views that were visited are still borrowed.
    pub(super) unsafe fn buffers(&self) -> impl Iterator<Item = (&DeviceMemory, Access)> {
        // SAFETY: the caller's promise.
        self.buffers.iter().map(|&(memory, access)| (unsafe { &*memory }, access))
    }

    /// Whether some buffer is of another backend's making, and so cannot be kept in order.
    pub(super) fn has_strangers(&self) -> bool {
        self.has_strangers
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
    fn buffer(&mut self, span: Span<'_>, len: usize, access: Access) {
        self.push_slice(span.address(), len);
        match DeviceMemory::behind(span) {
            Some(memory) => self.buffers.push((memory, access)),
            None => self.has_strangers = true,
        }
    }
}
