//! Prints a view as a type built from those of `kernels/views/views.cuh`.

use impel_core::kernel::ir::{FunctionId, Neighbour, Node, Ty};

use impel_core::kernel::ir::pass::Cost;

use super::{Generator, MAX_MOVED_BYTES};

/// What the planning of a kernel needs to know of a view.
#[derive(Clone, Debug)]
pub struct ViewShape {
    pub item: Ty,
    /// The item size of each buffer that it moves through in step with its positions.
    pub buffers: Vec<usize>,
    /// The weight of its operators.
    pub weight: usize,
    /// Whether one of them loops over a slice.
    pub loops_over_slice: bool,
}

impl ViewShape {
    fn of(item: &Ty) -> Self {
        Self { item: item.clone(), buffers: Vec::new(), weight: 0, loops_over_slice: false }
    }

    fn with(mut self, other: Self) -> Self {
        self.buffers.extend(other.buffers);
        self.weight += other.weight;
        self.loops_over_slice |= other.loops_over_slice;
        self
    }

    /// The bytes of memory behind one item.
    pub fn bytes(&self) -> usize {
        self.buffers.iter().sum()
    }
}

impl Generator {
    pub(super) fn print_view(&mut self, node: &Node) -> (String, ViewShape) {
        match node {
            Node::Buffer(param) => {
                let item = self.module.params[*param].item().clone();
                let shape = ViewShape { buffers: vec![item.size()], ..ViewShape::of(&item) };
                let word = 1 << item.size().trailing_zeros().min(4);
                let in_words =
                    self.trusts_alignment && word > item.align() && item.size() <= MAX_MOVED_BYTES;
                if in_words {
                    self.aligned_params.push((*param, word));
                }
                (
                    format!("Buffer<{}, &Args::param{param}, {in_words}>", self.types.value(&item)),
                    shape,
                )
            }
            Node::Counting { start } => self.print_generated("Counting", *start),
            Node::Constant { value } => self.print_generated("Constant", *value),
            Node::Discard { item } => {
                (format!("Discard<{}>", self.types.value(item)), ViewShape::of(item))
            }
            Node::Map { inner, op } => {
                self.print_mapped("Map", self.module.functions[*op].result_ty.clone(), inner, *op)
            }
            Node::MapOutput { inner, op } => self.print_mapped(
                "MapOutput",
                self.module.functions[*op].vars[0].clone(),
                inner,
                *op,
            ),
            Node::Zip { item, parts } => {
                let tuple = self.types.value(item);
                let (mut text, mut shape) = (format!("Zip<{tuple}"), ViewShape::of(item));
                for (index, part) in parts.iter().enumerate() {
                    let (part, part_shape) = self.print_view(part);
                    text += &format!(", Part<{part}, &{tuple}::field{index}>");
                    shape = shape.with(part_shape);
                }
                (text + ">", shape)
            }
            Node::Window { inner, offset } => self.print_reindexed("Window", inner, *offset),
            Node::Rev { inner, len } => self.print_reindexed("Rev", inner, *len),
            Node::StepBy { inner, step } => {
                let (text, shape) = self.print_reindexed("StepBy", inner, *step);
                (text, one_by_one(shape))
            }
            Node::Pairs { item, inner, with } => {
                let ((inner, shape), back) = (self.print_view(inner), *with == Neighbour::Previous);
                let shape = ViewShape { item: item.clone(), weight: 2 * shape.weight, ..shape };
                (format!("Pairs<{}, {inner}, {back}>", self.types.value(item)), shape)
            }
            Node::Rank { sorted, queries, goes_before, sorted_len } => {
                let ((sorted, sorted_shape), (queries, shape)) =
                    (self.print_view(sorted), self.print_view(queries));
                let weight =
                    shape.weight + sorted_shape.weight + self.costs[*goes_before].weight + 32;
                let text = format!(
                    "Rank<{sorted}, {queries}, function{goes_before}, &Args::param{sorted_len}>"
                );
                (text, ViewShape { item: Ty::USIZE, weight, ..shape })
            }
            Node::Chain { first, second, seam } => {
                let ((first, first_shape), (second, second_shape)) =
                    (self.print_view(first), self.print_view(second));
                let shape =
                    ViewShape { weight: first_shape.weight + 4, ..first_shape }.with(second_shape);
                (format!("Chain<{first}, {second}, &Args::param{seam}>"), one_by_one(shape))
            }
            Node::Repeat { inner, stretches } => {
                let ((inner, shape), (stretches, _)) =
                    (self.print_view(inner), self.print_view(stretches));
                // Its items come from the cache, and a whole run finds its place at once.
                let shape = ViewShape { buffers: Vec::new(), weight: shape.weight + 8, ..shape };
                (format!("Repeat<{inner}, {stretches}>"), shape)
            }
            Node::Gather { source, indices, source_len } => {
                self.checks_indices = true;
                let ((source, source_shape), (indices, indices_shape)) =
                    (self.print_view(source), self.print_view(indices));
                let shape = ViewShape {
                    weight: source_shape.weight + 8,
                    ..ViewShape::of(&source_shape.item)
                }
                .with(indices_shape);
                (format!("Gather<{source}, {indices}, &Args::param{source_len}>"), shape)
            }
        }
    }

    fn print_generated(&mut self, name: &str, param: usize) -> (String, ViewShape) {
        let item = &self.module.params[param];
        (format!("{name}<{}, &Args::param{param}>", self.types.value(item)), ViewShape::of(item))
    }

    fn print_mapped(
        &mut self,
        name: &str,
        item: Ty,
        inner: &Node,
        op: FunctionId,
    ) -> (String, ViewShape) {
        let (inner, shape) = self.print_view(inner);
        let text = format!("{name}<{}, {inner}, function{op}>", self.types.value(&item));
        let Cost { weight, loops_over_slice, .. } = self.costs[op];
        (text, ViewShape { weight, loops_over_slice, ..ViewShape::of(&item) }.with(shape))
    }

    fn print_reindexed(&mut self, name: &str, inner: &Node, param: usize) -> (String, ViewShape) {
        let (inner, shape) = self.print_view(inner);
        (format!("{name}<{inner}, &Args::param{param}>"), shape)
    }
}

/// A view that cannot move runs counts as one buffer of whole words, so it is planned with none.
fn one_by_one(shape: ViewShape) -> ViewShape {
    ViewShape { buffers: vec![shape.bytes().max(1).next_multiple_of(16)], ..shape }
}
