//! Plans and launches `kernels/check_offsets.cu`, which comes before each kernel that goes by offsets.

use std::mem::MaybeUninit;

use impel_core::backend::{Backend, Contents, Sequence, Sink, View};
use impel_core::ir::{Builder, Node};
use impel_core::{Element, Error, Ptr, Result};

use crate::codegen::{Generator, kernel_file};
use crate::runtime::{Arguments, Call, Kernel};
use crate::tile::Shape;
use crate::{Cuda, CudaPar};

const CHECK: Shape = Shape { threads: 256, items: 8 };

/// The error of a last offset past the end, by its name in `kernels/context.cuh`.
pub const OFFSET_PAST_END: &str = "OFFSET_PAST_END";
pub const SHORT_OUTPUT: &str = "SHORT_OUTPUT";

/// Ends a kernel's parameters with those that `push_offsets` gives.
pub fn with_offsets(offsets: Node, builder: Builder) -> Result<Generator> {
    let (starts, entries) = (Node::Buffer(builder.param::<&[usize]>()), builder.param::<usize>());
    let mut generator = Generator::new(builder.finish()?);
    generator.view("Offsets", &offsets);
    generator.view("Starts", &starts);
    generator.parameter("ENTRIES", entries);
    Ok(generator)
}

fn push_offsets(arguments: &mut Arguments, offsets: &impl View, starts: &impl Sequence) {
    offsets.visit(arguments);
    starts.visit(arguments);
    arguments.push(&offsets.len());
}

/// The offsets of a kernel that goes by them.
pub struct Checked<'a, V, E: Sink> {
    pub offsets: &'a V,
    /// What gets a seed for each empty segment, and that seed.
    pub empties: (&'a E, Option<E::Item>),
    pub past_end: &'static str,
    /// The kernel learns the first entry in each stretch of this many positions.
    pub stretch: usize,
}

impl<T: Element, V: View<Item = usize>, E: Sink<Item = T>> Checked<'_, V, E> {
    /// # Safety
    /// As for `CudaPar::launch`, once the offsets have been added to the arguments.
    pub unsafe fn launch(
        self,
        gpu: &CudaPar,
        kernel: &'static Kernel,
        mut arguments: Arguments,
        call: Call,
    ) -> Result<()> {
        let Self { offsets, empties: (empties, seed), past_end, stretch } = self;
        let generate = || {
            let builder = Builder::default();
            let (empties, seed) =
                (empties.trace(&builder), Node::Constant { value: builder.param::<T>() });
            let lengths =
                [("POSITIONS", builder.param::<usize>()), ("STRETCH", builder.param::<usize>())];
            let mut generator = with_offsets(offsets.trace(&builder), builder)?;
            generator.view("Empties", &empties);
            generator.view("Seed", &seed);
            lengths.into_iter().for_each(|(name, param)| generator.parameter(name, param));
            generator.alias("PAST_END", past_end);
            generator.finish(
                "check_offsets",
                CHECK.threads,
                CHECK.items,
                &[kernel_file!("search.cuh"), kernel_file!("check_offsets.cu")],
            )
        };
        let check = gpu.kernel((past_end == SHORT_OUTPUT).into(), &generate)?;
        kernel.require_room_for(call.len)?;

        let count = call.len.div_ceil(stretch) + 1;
        let layout = std::alloc::Layout::array::<usize>(count).map_err(|_| Error::TooLong)?;
        let memory = gpu.allocate(layout, Contents::Any)?;
        let starts = Ptr::<usize, Cuda>::__within(&*memory, memory.address().cast());

        let mut own = Arguments::new();
        empties.visit(&mut own);
        own.push(&seed.map_or(MaybeUninit::zeroed(), MaybeUninit::new));
        own.push(&call.len);
        own.push(&stretch);
        // The first launch makes room for the second, so that nothing is written before memory runs out.
        let first = Call {
            len: offsets.len().max(count * CHECK.items),
            totals_bytes: call.totals_bytes,
            ..Call::default()
        };
        // SAFETY: the caller's promise; the first kernel writes every start before the second reads any.
        gpu.raw_as_one_call(|gpu| unsafe {
            push_offsets(&mut own, offsets, &starts.as_mut_slice(count));
            push_offsets(&mut arguments, offsets, &starts.as_slice(count));
            gpu.prepare_to_wait(&arguments)?;
            gpu.launch(check, &own, first)?;
            if call.len == 0 { Ok(()) } else { gpu.launch(kernel, &arguments, call) }
        })
    }
}
