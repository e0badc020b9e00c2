//! Launches the kernels that pass totals from tile to tile, through `kernels/block/look_back.rs`.

use impel_core::Result;
use impel_core::backend::{Backend, Contents};
use impel_core::kernel::Named;

use super::plan::{Bound, Scratch};
use crate::VulkanPar;

/// A waiting thread polls each word of a total, so larger items go in steps.
const MAX_AWAITED_BYTES: usize = 64;

pub struct Chain<'a> {
    bound: Bound<'a>,
    table: Scratch,
    table_bytes: usize,
    len: usize,
    waits: bool,
    only_last: bool,
}

/// What a [`Chain`] is made from.
pub struct Links<'a, 'b> {
    pub file: &'static str,
    pub len: usize,
    /// The size of the items that are combined.
    pub item_bytes: usize,
    /// Whether only the last tile needs its prefix.
    pub only_last: bool,
    pub views_and_operators: &'b [Named<'a>],
    pub numbers: &'b [(&'static str, usize)],
}

impl<'a> Chain<'a> {
    /// It takes all the memory that it needs.
    pub fn new(gpu: &VulkanPar, links: Links<'a, '_>) -> Result<Self> {
        let Links { file, len, only_last, .. } = links;
        let waits = gpu.target.may_wait && links.item_bytes <= MAX_AWAITED_BYTES && !only_last;
        let flags =
            [("WAITS", waits), ("ONLY_LAST", only_last), ("IS_LONG", u32::try_from(len).is_err())];
        let numbers =
            [&[("LEN", len), ("TILES", 0), ("TABLE", 0), ("STEP", 0)], links.numbers].concat();
        let mut bound = Bound::new(gpu, (file, &flags), links.views_and_operators, &numbers)?;

        let (_, entry_bytes) = bound.kernel.interface.look_back.expect("the kernel looks back");
        let tiles = bound.tiles(len).map(|_| len / bound.kernel.interface.tile)?;
        let table_bytes = 8 + (2 * tiles * entry_bytes).next_multiple_of(8);
        let table = Scratch::of::<u64>(gpu, table_bytes / 8, Contents::Any)?;
        bound.set("TILES", tiles).set("TABLE", table.address());
        Ok(Self { bound, table, table_bytes, len, waits, only_last })
    }

    /// # Safety
    /// The arguments lie on this device, and are as long as the kernel takes them to be.
    pub unsafe fn run(&mut self, gpu: &VulkanPar) -> Result<()> {
        let (interface, tiles) = (&self.bound.kernel.interface, self.bound.tiles(self.len)?);
        let (fan, _) = interface.look_back.expect("the kernel looks back");
        // SAFETY: the table has room for an entry of each full tile, and for all the levels above those.
        gpu.raw_as_one_call(|gpu| unsafe {
            if self.waits {
                self.table.0.zero(self.table_bytes)?;
            } else {
                let levels = std::iter::successors(Some(self.len / interface.tile), |entries| {
                    Some(entries / fan)
                });
                for (step, entries) in (1..).zip(levels.take_while(|&entries| entries > 0)) {
                    self.bound.set("STEP", step).launch(gpu, 0..entries)?;
                }
            }
            self.bound.set("STEP", 0).launch(gpu, if self.only_last { tiles - 1 } else { 0 }..tiles)
        })
    }

    /// Runs a kernel that writes a number to the address `TOTAL`, and gives that.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    pub unsafe fn run_for_total(&mut self, gpu: &VulkanPar) -> Result<usize> {
        let total = Scratch::of::<usize>(gpu, 1, Contents::Any)?;
        self.bound.set("TOTAL", total.address());
        // SAFETY: our caller keeps the same contract, and the last tile writes the total.
        gpu.raw_as_one_call(|gpu| unsafe { self.run(gpu).and_then(|()| total.read(gpu)) })
    }
}
