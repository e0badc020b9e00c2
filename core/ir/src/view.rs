use crate::{FunctionId, ParamId, Ty};

/// The structure of a view or sink, kept whole so that a backend can move its buffers in wide runs.
/// [`pass::add_reader`](crate::pass::add_reader) turns any node into a plain function instead.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Node {
    /// The items of a slice parameter.
    Buffer(ParamId),
    /// `start + i`, which wraps.
    Counting { start: ParamId },
    /// `value` at every position.
    Constant { value: ParamId },
    /// A sink that keeps nothing.
    Discard { item: Ty },
    /// `op(inner[i])`.
    Map { inner: Box<Node>, op: FunctionId },
    /// A sink that writes `op` of each item to `inner`.
    MapOutput { inner: Box<Node>, op: FunctionId },
    /// The tuple `item`, with a field for each of `parts`.
    Zip { item: Ty, parts: Vec<Node> },
    /// `inner[offset + i]`.
    Window { inner: Box<Node>, offset: ParamId },
    /// `inner[len - 1 - i]`.
    Rev { inner: Box<Node>, len: ParamId },
    /// `inner[i * step]`.
    StepBy { inner: Box<Node>, step: ParamId },
    /// The tuple `item`, of two adjacent items of `inner`.
    Pairs { item: Ty, inner: Box<Node>, with: Neighbour },
    /// Each of `queries` is `((begin, end), query)`. A binary search between those bounds, cut to
    /// `sorted_len`, gives the first position of `sorted` where `goes_before(item, query)` is false.
    Rank { sorted: Box<Node>, queries: Box<Node>, goes_before: FunctionId, sorted_len: ParamId },
    /// `first[i]` below `seam`, and `second[i - seam]` from there.
    Chain { first: Box<Node>, second: Box<Node>, seam: ParamId },
    /// `inner[place]`, where `stretches[i]` is `(place, step, count)` and reads no memory. For each `k` below
    /// `count`, position `i + k` has the place `place + k * step`.
    Repeat { inner: Box<Node>, stretches: Box<Node> },
    /// `source[indices[i]]`. An index that is not below `source_len` is a fault.
    Gather { source: Box<Node>, indices: Box<Node>, source_len: ParamId },
}

/// Which item [`Node::Pairs`] puts beside each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbour {
    /// `(inner[i], inner[i + 1])`.
    Next,
    /// `(inner[i - 1], inner[i], i == 0)`. The first item stands in for its own previous.
    Previous,
}
