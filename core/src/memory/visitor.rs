//! How a backend learns what a view or an operator holds.

use super::Span;
use crate::Element;

/// How a call may use a buffer, as a [`Visitor`] is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It is borrowed shared.
    Read,
    /// It is borrowed exclusively.
    ReadWrite,
}

/// Receives the run-time contents of a view or an operator.
pub trait Visitor {
    /// A captured value, or a view's own number.
    fn value<T: Element>(&mut self, value: &T);

    /// A buffer of `len` items.
    fn buffer(&mut self, span: Span<'_>, len: usize, access: Access);
}
