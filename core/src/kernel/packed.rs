use std::mem::MaybeUninit;

use super::Named;
use crate::Element;
use crate::element::layout::bytes_of;
use crate::memory::{Access, Span, Visitor};

/// The values of a kernel's parameters.
pub struct Packed<'a> {
    /// Laid out as [`Ty::in_sequence`](impel_ir::Ty::in_sequence) says, though at any address.
    pub bytes: Vec<MaybeUninit<u8>>,
    /// The memory that they point to, but for empty buffers.
    pub buffers: Vec<(Span<'a>, Access)>,
}

impl<'a> Packed<'a> {
    /// Packs the parameters of the module that [`trace`](super::trace) gives for the same list.
    pub fn new(arguments: &[Named<'a>]) -> Self {
        let packed = Self { bytes: Vec::with_capacity(256), buffers: Vec::with_capacity(8) };
        let mut packer = Packer { packed, align: 1 };
        arguments.iter().for_each(|(_, argument)| argument.pack(&mut packer));
        packer.push(&[], packer.align);
        packer.packed
    }
}

/// Shown only arguments that are borrowed for `'a`.
pub(super) struct Packer<'a> {
    packed: Packed<'a>,
    align: usize,
}

impl Packer<'_> {
    fn push(&mut self, value: &[MaybeUninit<u8>], align: usize) {
        let bytes = &mut self.packed.bytes;
        bytes.resize(bytes.len().next_multiple_of(align), MaybeUninit::uninit());
        bytes.extend_from_slice(value);
        self.align = self.align.max(align);
    }
}

impl<'a> Visitor for Packer<'a> {
    #[inline]
    fn value<T: Element>(&mut self, value: &T) {
        let start = std::ptr::from_ref(value).cast::<u8>();
        if T::HOLDS_VARIANTS {
            // A backend may compare all the bytes that any variant uses.
            // SAFETY: `T::ty()` describes the value.
            let bytes = unsafe { bytes_of(&T::ty(), start) }.into_iter().map(MaybeUninit::new);
            return self.push(&Vec::from_iter(bytes), align_of::<T>());
        }
        // SAFETY: these are the value's own bytes, and `MaybeUninit` may hold its padding.
        self.push(
            unsafe { std::slice::from_raw_parts(start.cast(), size_of::<T>()) },
            align_of::<T>(),
        );
    }

    fn buffer(&mut self, span: Span<'_>, len: usize, access: Access) {
        self.value(&[span.address().expose_provenance(), len]);
        if len > 0 {
            // SAFETY: a view's spans live as long as it is borrowed, which is for `'a`.
            let span = unsafe { std::mem::transmute::<Span<'_>, Span<'a>>(span) };
            self.packed.buffers.push((span, access));
        }
    }
}
