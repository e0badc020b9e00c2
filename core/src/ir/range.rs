//! Tracing of `for` over a range.

use super::{BinOp, Builder, Exit, Sym};
use crate::Integer;

/// A range that is being counted through.
pub struct Counter<T> {
    next: Sym<T>,
    end: Sym<T>,
    /// Whether an inclusive range has more, which `next` cannot tell at the type's maximum.
    has_more: Option<Sym<bool>>,
}

impl Builder {
    pub fn range<T: Integer>(&self, start: Sym<T>, end: Sym<T>, inclusive: bool) -> Counter<T> {
        let has_more = inclusive.then(|| self.variable(self.binary(BinOp::Le, start, end)));
        Counter { next: self.variable(start), end, has_more }
    }

    /// The next item, or a jump to `done`.
    pub fn next<T: Integer>(&self, counter: Counter<T>, done: Exit<()>) -> Sym<T> {
        let item = self.read(counter.next);
        let before_end = self.binary(BinOp::Lt, item, counter.end);
        self.leave_unless(counter.has_more.unwrap_or(before_end), done);
        if let Some(has_more) = counter.has_more {
            self.assign(has_more, before_end);
        }
        self.assign(counter.next, self.binary(BinOp::Add, item, self.constant(T::__from_usize(1))));
        item
    }
}
