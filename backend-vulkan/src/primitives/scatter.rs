use impel_core::Result;
use impel_core::backend::{Backend, Contents, Sink, View};
use impel_core::kernel::Argument;

use super::elementwise::copy_first;
use super::plan::{Bound, Scratch};
use crate::VulkanPar;

/// As many counts fit any device's shared memory.
const MAX_FEW_PLACES: usize = 4096;
/// Enough to fill any device. More would only add their counts to the same few words.
const MAX_COUNTING_GROUPS: usize = 1024;

/// # Safety
/// As for `Backend::raw_scatter`.
pub unsafe fn scatter<O: Sink>(gpu: &VulkanPar, moves: &impl View, output: &O) -> Result<()> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { carry_out(gpu, Argument::view(moves), Argument::view(output), O::ATOMIC) }
}

/// # Safety
/// As for `Backend::raw_scatter`.
unsafe fn carry_out(
    gpu: &VulkanPar,
    moves: Argument,
    output: Argument,
    is_one_word: bool,
) -> Result<()> {
    let claims = Scratch::of::<u32>(
        gpu,
        if is_one_word { 0 } else { output.len.div_ceil(32) },
        Contents::Zeroed,
    )?;
    let numbers = [("LEN", moves.len), ("OUTPUT_LEN", output.len), ("CLAIMS", claims.address())];
    let plan = ("scatter/scatter.rs", &[("IS_ONE_WORD", is_one_word)][..]);
    // SAFETY: the kernel checks each index, and has a bit for each place that it must claim.
    unsafe {
        Bound::new(gpu, plan, &[("Input", moves), ("Output", output)], &numbers)?
            .launch_over(gpu, moves.len)
    }
}

/// # Safety
/// As for `Backend::raw_count`.
pub unsafe fn count(
    gpu: &VulkanPar,
    keys: &impl View,
    bins: Option<&impl View>,
    counts: &impl Sink,
) -> Result<()> {
    // SAFETY: erasing the types changes nothing of the contract.
    unsafe { tally(gpu, Argument::view(keys), bins.map(Argument::view), Argument::view(counts)) }
}

/// # Safety
/// As for `Backend::raw_count`.
unsafe fn tally(
    gpu: &VulkanPar,
    keys: Argument,
    bins: Option<Argument>,
    counts: Argument,
) -> Result<()> {
    // With bins, the tallies by key are followed by those by bin.
    let (places, result_start) = bins.map_or((counts.len, 0), |bins| (bins.len, bins.len));
    let tallies =
        Scratch::of::<u32>(gpu, result_start.saturating_add(counts.len), Contents::Zeroed)?;
    let plan = ("scatter/count.rs", &[("IS_FEW", places <= MAX_FEW_PLACES)][..]);
    let numbers =
        [("LEN", keys.len), ("PLACES", places), ("TALLIES", tallies.address()), ("TILES_EACH", 0)];
    let mut by_key = Bound::new(gpu, plan, &[("Keys", keys)], &numbers)?;
    let tiles = by_key.tiles(keys.len)?;
    let tiles_each = tiles.div_ceil(MAX_COUNTING_GROUPS).max(8);

    // SAFETY: both kernels check each place, and the scratch has a word for each.
    gpu.raw_as_one_call(|gpu| unsafe {
        by_key.set("TILES_EACH", tiles_each).launch(gpu, 0..tiles.div_ceil(tiles_each))?;
        if let Some(bins) = bins {
            let by_bin = tallies.address() + size_of::<u32>() * result_start;
            let numbers = [
                ("LEN", places),
                ("PLACES", counts.len),
                ("BY_KEY", tallies.address()),
                ("BY_BIN", by_bin),
            ];
            Bound::new(gpu, ("scatter/fill_bins.rs", &[]), &[("Bins", bins)], &numbers)?
                .launch_over(gpu, places)?;
        }
        copy_first(
            gpu,
            counts.len,
            Argument::view(&tallies.items::<u32>(result_start, counts.len)),
            counts,
        )
    })
}
