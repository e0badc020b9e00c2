//! The run-time checks that come before every primitive.

use super::Backend;
use crate::memory::{Access, Span, Visitor};
use crate::op::order::Order;
use crate::system::DeviceId;
use crate::view::{Lines, Sequence};
use crate::{Axis, Element, Error, IndexType, Op, Result};

/// Finds a buffer that is not on the policy's device.
struct DeviceCheck {
    expected: DeviceId,
    found: Option<DeviceId>,
}

impl DeviceCheck {
    #[inline]
    fn new(expected: DeviceId) -> Self {
        Self { expected, found: None }
    }

    #[inline]
    fn verdict(self) -> Result<()> {
        self.found
            .map_or(Ok(()), |found| Err(Error::WrongDevice { expected: self.expected, found }))
    }
}

impl Visitor for DeviceCheck {
    fn value<T: Element>(&mut self, _: &T) {}

    fn buffer(&mut self, span: Span<'_>, _: usize, _: Access) {
        if span.device() != self.expected {
            self.found = Some(span.device());
        }
    }
}

pub fn view(backend: &impl Backend, view: &impl Sequence) -> Result<()> {
    view.check()?;
    let mut devices = DeviceCheck::new(backend.device());
    view.visit(&mut devices);
    devices.verdict()
}

pub fn output<O: Sequence>(backend: &impl Backend, output: &O, len: usize) -> Result<()> {
    view(backend, output)?;
    if O::ANY_LEN { Ok(()) } else { Error::unless_same_len("the output", len, output.len()) }
}

/// Gives the lines of an input that has the axis's shape.
pub fn array(backend: &impl Backend, input: &impl Sequence, axis: Axis) -> Result<Lines> {
    let lines = view(backend, input).and(axis.checked())?;
    Error::unless_same_len("the input", lines.items(), input.len()).map(|()| lines)
}

pub fn operator<A>(backend: &impl Backend, op: &impl Op<A>) -> Result<()> {
    op.check()?;
    let mut devices = DeviceCheck::new(backend.device());
    op.visit(&mut devices);
    devices.verdict()
}

pub fn order<T>(backend: &impl Backend, order: &impl Order<T>) -> Result<()> {
    operator(backend, order.key()).and(operator(backend, order.less()))
}

/// There is a value for each key.
pub fn values(keys: &impl Sequence, values: &impl Sequence) -> Result<()> {
    keys.check().and(values.check())?;
    Error::unless_same_len("the sequence of values", keys.len(), values.len())
}

/// Gives `needed` back, if the output has room for that many.
pub fn holds(what: &'static str, output: &impl Sequence, needed: usize) -> Result<usize> {
    let found = output.len();
    if needed <= found { Ok(needed) } else { Err(Error::OutputTooShort { what, needed, found }) }
}

pub fn fits<I: IndexType>(what: &'static str, value: usize) -> Result<()> {
    let most = I::MAX.__to_usize();
    if value <= most { Ok(()) } else { Err(Error::TooNarrow { what, value, most }) }
}

/// The host keeps dozens of a run's partial results on the stack.
pub fn run_item<T>() -> Result<()> {
    let (what, found, limit) =
        ("the size in bytes of a value by key, by offsets or along an axis", size_of::<T>(), 4096);
    if found <= limit { Ok(()) } else { Err(Error::LimitExceeded { what, found, limit }) }
}
