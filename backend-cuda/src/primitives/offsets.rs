//! The check that comes before each kernel that goes by offsets.

use impel_core::Result;
use impel_core::backend::Backend;
use impel_core::kernel::{Argument, Named};
use impel_core::view::{constant, discard};

use super::plan::{Bound, Plan};
use super::scratch::Scratch;
use super::tuning::Tuning;
use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape};
use crate::runtime::Call;

const SHAPE: Shape = Shape { threads: 256, items: 8 };

/// What such a kernel takes. The check supplies `Starts`.
pub fn offset_arguments(offsets: Argument) -> [Named; 3] {
    [
        ("Offsets", offsets),
        ("Starts", Argument::no_buffer::<usize>()),
        ("ENTRIES", Argument::number(offsets.len)),
    ]
}

pub struct Check<'a> {
    pub offsets: Argument<'a>,
    /// An output with a place for each segment, and the seed that each empty one gets there.
    pub empties: Option<[Argument<'a>; 2]>,
    /// The `FaultReport` site for a last offset that is too large. With none, the offsets go unchecked.
    pub past_end: Option<u64>,
    /// The kernel learns the first entry in each chunk of this many positions.
    pub chunk_len: usize,
}

impl Check<'_> {
    /// Runs the check, and then the kernel.
    ///
    /// # Safety
    /// As for `Bound::launch`, but for `Starts`.
    pub unsafe fn launch(self, gpu: &CudaPar, bound: Bound, call: Call) -> Result<()> {
        let (nowhere, nothing) = (discard::<u8>(), constant(0u8, 1));
        let [empties, seed] =
            self.empties.unwrap_or([Argument::view(&nowhere), Argument::view(&nothing)]);
        let own = [
            ("Empties", empties),
            ("Seed", seed),
            ("POSITIONS", Argument::number(call.len)),
            ("CHUNK_LEN", Argument::number(self.chunk_len)),
        ];
        let arguments = [&offset_arguments(self.offsets)[..], &own].concat();
        let check = Bound::new(gpu, CheckPlan { past_end: self.past_end }, &arguments)?;
        bound.kernel.require_blocks_for(call.len)?;

        let count = call.len.div_ceil(self.chunk_len) + 1;
        let starts = Scratch::<usize>::new(gpu, count)?;

        // The first launch makes room for the second, so that nothing is written before memory runs out.
        let len = self.past_end.map_or(0, |_| self.offsets.len).max(count * SHAPE.items);
        let Call { totals_bytes, zeroed_bytes, leaves_zeroes, .. } = call;
        let first = Call { len, totals_bytes, zeroed_bytes, leaves_zeroes, ..Call::default() };
        // SAFETY: the check writes every start before the kernel reads any.
        gpu.raw_as_one_call(|gpu| unsafe {
            let starts = starts.argument();
            let bound = bound.with("Starts", starts);
            gpu.launcher().prepare_to_wait(&bound.packed())?;
            check.with("Starts", starts).launch(gpu, first)?;
            if call.len == 0 { Ok(()) } else { bound.launch(gpu, call) }
        })
    }
}

#[derive(Clone, PartialEq)]
struct CheckPlan {
    past_end: Option<u64>,
}

impl Plan for CheckPlan {
    fn program(&self, mut generator: Generator, _: &Tuning) -> Result<Program> {
        generator.constant("CHECKS", self.past_end.is_some());
        generator.constant("PAST_END", self.past_end.unwrap_or(0));
        generator.finish("segments/check_offsets.cu", SHAPE)
    }
}
