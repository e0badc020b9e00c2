//! How a backend learns what a view or an operator holds.

use super::Span;
use crate::Element;

/// How a call may use a buffer, as a [`Visitor`] is told.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// # use impel::{backend::*, view::IntoView};
/// /// Whether two uses of one buffer must keep their order.
/// fn conflict(earlier: Access, later: Access) -> bool {
///     earlier == Access::ReadWrite || later == Access::ReadWrite
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It is borrowed shared.
    Read,
    /// It is borrowed exclusively.
    ReadWrite,
}

/// Receives the run-time contents of a view or an operator.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// use impel::backend::{Access, Span, Visitor};
///
/// struct BytesRead(usize);
///
/// impl Visitor for BytesRead {
///     fn value<T: Element>(&mut self, _: &T) {}
///
///     fn buffer(&mut self, span: Span<'_>, _: usize, access: Access) {
///         self.0 += if access == Access::Read { span.bytes() } else { 0 };
///     }
/// }
///
/// let mut read = BytesRead(0);
/// zip((&[1u32, 2], &mut [0u8; 2])).visit(&mut read);
/// assert_eq!(read.0, 8);
/// ```
pub trait Visitor {
    /// A captured value, or a view's own number.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// fn show_launch(len: usize, arguments: &mut impl impel::backend::Visitor) {
    ///     arguments.value(&len);
    /// }
    /// ```
    fn value<T: Element>(&mut self, value: &T);

    /// A buffer of `len` items.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// use impel::backend::{Access, Span, Visitor};
    ///
    /// fn show_scratch(bytes: Span<'_>, arguments: &mut impl Visitor) {
    ///     arguments.buffer(bytes, bytes.bytes(), Access::ReadWrite);
    /// }
    /// ```
    fn buffer(&mut self, span: Span<'_>, len: usize, access: Access);
}
