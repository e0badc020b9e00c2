//! Picks how to sort, and holds what the kernels of sorts and merges have in common.

use impel_core::backend::{Order, Sequence, Sink, View};
use impel_core::ir::{Builder, FunctionId, Node};
use impel_core::{Element, Result};

use crate::codegen::{Generator, ViewShape, kernel_file};
use crate::runtime::Arguments;
use crate::{CudaPar, merge_sort, radix_sort};

pub const SORT_FILES: [&str; 2] = [kernel_file!("warp.cuh"), kernel_file!("sorted_items.cuh")];

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    gpu: &CudaPar,
    data: &D,
    order: &O,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        if const { O::RADIX.is_some() && size_of::<D::Item>() <= radix_sort::MOST_ITEM_BYTES }
            && data.len() > gpu.tuning().merge_sort.shape(size_of::<D::Item>(), 1).tile_len()
        {
            return radix_sort::sort(gpu, data, order);
        }
        merge_sort::sort(gpu, data, order)
    }
}

/// The first parameters of a kernel that moves items between two sides by an order.
pub struct Sides<'a, A, B, O> {
    names: [&'static str; 2],
    views: (&'a A, &'a B),
    order: &'a O,
}

impl<'a, T: Element, A: Sequence<Item = T>, B: Sequence, O: Order<T>> Sides<'a, A, B, O> {
    pub fn of_sort(data: &'a A, spare: &'a B, order: &'a O) -> Self {
        Self { names: ["Data", "Spare"], views: (data, spare), order }
    }

    pub fn of_merge(first: &'a A, second: &'a B, order: &'a O) -> Self {
        Self { names: ["First", "Second"], views: (first, second), order }
    }

    /// With what `kernels/two_runs.cuh` needs.
    pub fn trace_merge(&self, output: &impl Sequence) -> Traced {
        self.trace().view("Output", output).number("SEAM")
    }

    pub fn merge_arguments(&self, output: &impl Sequence) -> Arguments {
        let mut arguments = self.arguments();
        output.visit(&mut arguments);
        arguments.push(&self.views.0.len());
        arguments
    }

    pub fn arguments(&self) -> Arguments {
        let mut arguments = Arguments::new();
        self.views.0.visit(&mut arguments);
        self.views.1.visit(&mut arguments);
        self.order.visit(&mut arguments);
        arguments
    }

    pub fn trace(&self) -> Traced {
        let builder = Builder::default();
        let views = self
            .names
            .into_iter()
            .zip([self.views.0.trace(&builder), self.views.1.trace(&builder)]);
        let (key, less) = (builder.operator(self.order.key()), builder.operator(self.order.less()));
        Traced {
            views: views.collect(),
            numbers: Vec::new(),
            flags: Vec::new(),
            key,
            less,
            builder,
        }
    }
}

/// A kernel's parameters so far, by the names that its sources use.
pub struct Traced {
    builder: Builder,
    views: Vec<(&'static str, Node)>,
    numbers: Vec<(&'static str, usize)>,
    flags: Vec<(&'static str, bool)>,
    key: FunctionId,
    less: FunctionId,
}

/// A kernel that lacks only its shape and its sources.
pub struct Draft {
    pub generator: Generator,
    /// The first side.
    pub data: ViewShape,
    pub key: FunctionId,
    /// The weight of one comparison.
    pub weight: usize,
}

impl Traced {
    pub fn view(mut self, name: &'static str, view: &impl Sequence) -> Self {
        self.views.push((name, view.trace(&self.builder)));
        self
    }

    /// A slice, whose argument is any buffer of such items.
    pub fn buffer<T: Element>(mut self, name: &'static str) -> Self {
        self.views.push((name, Node::Buffer(self.builder.param::<&[T]>())));
        self
    }

    /// Those that `offsets::Checked` adds.
    pub fn offsets(self, offsets: &impl Sequence) -> Self {
        self.view("Offsets", offsets).buffer::<usize>("Starts").number("ENTRIES")
    }

    pub fn constant(mut self, name: &'static str, flag: bool) -> Self {
        self.flags.push((name, flag));
        self
    }

    /// A `usize`.
    pub fn number(mut self, name: &'static str) -> Self {
        self.numbers.push((name, self.builder.param::<usize>()));
        self
    }

    pub fn draft(self) -> Result<Draft> {
        let Self { builder, views, numbers, flags, key, less } = self;
        let mut generator = Generator::new(builder.finish()?);
        let shapes = Vec::from_iter(views.iter().map(|(name, view)| generator.view(name, view)));
        numbers.into_iter().for_each(|(name, param)| generator.parameter(name, param));
        flags.into_iter().for_each(|(name, flag)| generator.constant(name, flag));
        generator.order(key, less);
        let is_safe = |function| {
            generator.cost(function).always_safe && generator.cost(function).is_inlined()
        };
        generator.constant("ALWAYS_SAFE", is_safe(key) && is_safe(less));
        let weight = 2 * generator.cost(key).weight + generator.cost(less).weight;
        Ok(Draft { generator, data: shapes[0].clone(), key, weight })
    }
}
