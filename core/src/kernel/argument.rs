use std::alloc::Layout;
use std::any::TypeId;
use std::marker::PhantomData;

use impel_ir::{self as ir, Capabilities, Module, Node, Ty, pass};

use super::packed::Packer;
use crate::element::DeviceValue;
use crate::memory::{Access, Span, Visitor};
use crate::op::trace_function;
use crate::trace::Builder;
use crate::view::{Sequence, SliceMut};
use crate::{Element, Error, Op, Result};

/// Something that a kernel is given. Its Rust type is erased, so the code that plans a kernel need
/// not be generic. The fields describe a view or buffer.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    /// The number of items.
    pub len: usize,
    /// The size and alignment of one.
    pub item: Layout,
    /// Where the items lie, if they are stored as they are, side by side.
    pub span: Option<Span<'a>>,
    /// See [`Sequence::ANY_LEN`].
    pub fits_any_len: bool,
    key: TypeId,
    source: Source<'a>,
}

/// An argument, and what its kernel calls it.
pub type Named<'a> = (&'static str, Argument<'a>);

#[derive(Clone, Copy)]
enum Source<'a> {
    Borrowed(&'a dyn Traced),
    /// It holds the type of the slice.
    Buffer(fn() -> Ty),
    Number(usize),
}

impl<'a> Argument<'a> {
    /// An input or an output.
    #[inline]
    pub fn view<V: Sequence>(view: &'a V) -> Self {
        Self {
            len: view.len(),
            item: Layout::new::<V::Item>(),
            span: view.as_span(),
            fits_any_len: V::ANY_LEN,
            key: typeid::of::<V>(),
            source: Source::Borrowed(view),
        }
    }

    /// An operator on the tuple `A`.
    #[inline]
    pub fn operator<A: Element, F: Op<A>>(op: &'a F) -> Self {
        // SAFETY: `Operator` is a transparent wrapper.
        let op = unsafe { &*std::ptr::from_ref(op).cast::<Operator<A, F>>() };
        Self {
            key: typeid::of::<Operator<A, F>>(),
            source: Source::Borrowed(op),
            ..Self::number(0)
        }
    }

    /// A `usize`.
    pub fn number(number: usize) -> Self {
        let (item, key) = (Layout::new::<usize>(), TypeId::of::<usize>());
        Self { len: 1, item, span: None, fits_any_len: false, key, source: Source::Number(number) }
    }

    /// The backend's own scratch, which the kernel may read and write.
    pub fn buffer<T: Element, S>(items: SliceMut<'a, T, S>) -> Self {
        let span = items.into_span();
        Self { len: span.bytes() / size_of::<T>(), span: Some(span), ..Self::no_buffer::<T>() }
    }

    /// An empty [`buffer`](Self::buffer). It stands for one whose size depends on the kernel.
    pub fn no_buffer<T: Element>() -> Self {
        let (item, key) = (Layout::new::<T>(), TypeId::of::<[T]>());
        Self { len: 0, item, key, source: Source::Buffer(<&[T]>::ty), ..Self::number(0) }
    }

    /// Two arguments with one key are traced alike.
    pub fn key(&self) -> TypeId {
        self.key
    }

    pub(super) fn pack(&self, packer: &mut Packer) {
        match (self.source, self.span) {
            (Source::Borrowed(source), _) => source.pack(packer),
            (Source::Buffer(_), Some(span)) => packer.buffer(span, self.len, Access::ReadWrite),
            (Source::Buffer(_), None) => packer.value(&[0usize; 2]),
            (Source::Number(number), _) => packer.value(&number),
        }
    }
}

/// Gives the module of a kernel that takes these arguments. It has passed the type checker, and its
/// faults [unwind](pass::unwind_after_calls).
///
/// # Errors
/// [`Error::Unsupported`], if an operator has no meaning on a device, or needs what this one lacks.
pub fn trace(arguments: &[Named], capabilities: &Capabilities) -> Result<Module> {
    let builder = Builder::default();
    let trace_one = |(name, argument): &Named| match argument.source {
        Source::Borrowed(source) => (*name, source.trace_into(&builder)),
        Source::Buffer(ty) => (*name, ir::Argument::View(Node::Buffer(builder.param_of(ty())))),
        Source::Number(_) => (*name, ir::Argument::Value(builder.param_of(Ty::USIZE))),
    };
    let mut module =
        Module { arguments: arguments.iter().map(trace_one).collect(), ..builder.finish()? };
    let blame = |error| Error::Backend(format!("impel has traced a kernel wrongly: {error}"));
    module.check().map_err(blame)?;
    pass::unwind_after_calls(&mut module);
    capabilities.lacking(&module).map_or(Ok(module), |what| Err(Error::Unsupported(what)))
}

/// The two walks over a view or an operator, which meet its values in the same order.
trait Traced: Sync {
    fn trace_into(&self, builder: &Builder) -> ir::Argument;
    fn pack(&self, packer: &mut Packer);
}

impl<V: Sequence> Traced for V {
    fn trace_into(&self, builder: &Builder) -> ir::Argument {
        ir::Argument::View(self.trace(builder))
    }

    fn pack(&self, packer: &mut Packer) {
        self.visit(packer);
    }
}

#[repr(transparent)]
struct Operator<A, F>(F, PhantomData<A>);

impl<A: Element, F: Op<A>> Traced for Operator<A, F> {
    fn trace_into(&self, builder: &Builder) -> ir::Argument {
        ir::Argument::Operator(trace_function(builder, &self.0))
    }

    fn pack(&self, packer: &mut Packer) {
        self.0.visit(packer);
    }
}
