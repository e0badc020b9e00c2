//! Plans and launches `kernels/select.cu`.

use impel_core::backend::{Sink, View};
use impel_core::ir::{Builder, Node};
use impel_core::{Element, Result};

use crate::CudaPar;
use crate::codegen::{Generator, Program, kernel_file};
use crate::runtime::{Arguments, Call};
use crate::tile::{LOOK_BACK_FILES, Shape, plan_reading, table_bytes};
use crate::tuning::TileTuning;

const MOST_ITEMS: usize = 128;

/// # Safety
/// As for `Backend::raw_partition` or `Backend::raw_partition_in_place`.
pub unsafe fn partition<T: Element, N: Sink<Item = T>>(
    gpu: &CudaPar,
    items: &impl View<Item = (bool, T)>,
    yes: &impl Sink<Item = T>,
    no: &N,
) -> Result<usize> {
    let (len, tuning) = (items.len(), gpu.tuning());
    let is_short = tuning.is_short::<T>(len);
    let generate = || {
        let builder = Builder::default();
        let views = [items.trace(&builder), yes.trace(&builder), no.trace(&builder)];
        plan(if is_short { tuning.short_scan } else { tuning.select }, builder, &views, !N::ANY_LEN)
    };
    let kernel = gpu.kernel(is_short.into(), &generate)?;
    let mut arguments = Arguments::new();
    items.visit(&mut arguments);
    yes.visit(&mut arguments);
    no.visit(&mut arguments);
    arguments.push(&yes.len());
    arguments.push(&no.len());
    let counts_bytes = table_bytes(len.div_ceil(kernel.tile_len), size_of::<u64>());
    // SAFETY: the caller's promise; the arguments are in the order of the trace.
    unsafe {
        gpu.launch_for_count(kernel, &arguments, Call { len, counts_bytes, ..Call::default() })
    }
}

fn plan(
    tuning: TileTuning,
    builder: Builder,
    [items, yes, no]: &[Node; 3],
    keeps_both: bool,
) -> Result<Program> {
    let (yes_len, no_len) = (builder.param::<usize>(), builder.param::<usize>());
    let mut generator = Generator::new(builder.finish()?);
    let (input, yes) = (generator.view("Input", items), generator.view("Yes", yes));
    generator.view("No", no);
    generator.parameter("YES_LEN", yes_len);
    generator.parameter("NO_LEN", no_len);
    generator.constant("KEEPS_BOTH", keeps_both);
    // The only operator of its look-back is the sum of counts.
    generator.constant("ALWAYS_SAFE", true);
    generator.constant("LEVELS_UNROLLED", 5);
    // Whole eights divide into long batches.
    let fit =
        |room: Shape| if room.items < 8 { room.items } else { room.items.min(MOST_ITEMS) / 8 * 8 };
    let Shape { threads, items } =
        plan_reading(&mut generator, tuning, &input, yes.item.size(), fit);
    let files =
        [&LOOK_BACK_FILES[..], &[kernel_file!("counts.cuh"), kernel_file!("select.cu")]].concat();
    generator.finish("select", threads, items, &files)
}
