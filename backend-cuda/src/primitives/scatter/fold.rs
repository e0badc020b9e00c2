//! Plans the kernels that fold moves in shared memory, with `kernels/scatter/fold.cuh`.

use impel_core::backend::Exact;
use impel_core::kernel::ir::Ty;
use impel_core::kernel::{Argument, Named};
use impel_core::{IndexType, Result};

use crate::CudaPar;
use crate::codegen::{Generator, Program, Shape, ViewShape};
use crate::primitives::plan::{Bound, Plan};
use crate::primitives::tuning::{
    Tuning, UNROLLING_BUDGET, copies_within_budget, power_of_two_within, run_len,
};
use crate::runtime::Call;

/// The places have as many copies as fit in this.
const COPIED_BYTES: usize = 32 << 10;
/// Each has an index of 8 bytes beside its total.
const CACHE_SLOTS: usize = 2048;
const MAX_ITEMS: usize = 64;

/// How a block holds its totals.
#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    CopyForEachLane,
    FewerCopies,
    Cache,
}

#[derive(Clone, Copy)]
pub struct Fold {
    pub table: Table,
    operator: Exact,
    checks_indices: bool,
    places: usize,
    copies: usize,
    shared_bytes: usize,
}

impl Fold {
    pub fn new<I: IndexType>(
        gpu: &CudaPar,
        operator: Exact,
        places: usize,
        item_bytes: usize,
    ) -> Self {
        let checks_indices =
            I::MIN < I::ZERO || places.unbounded_shr(8 * size_of::<I>() as u32) == 0;
        let bytes = places.max(1).saturating_mul(item_bytes.max(4));
        let copies = power_of_two_within(COPIED_BYTES / bytes).min(32);
        let (table, shared_bytes) = match copies {
            32 => (Table::CopyForEachLane, bytes * copies),
            _ if bytes <= Tuning::of(gpu).fold_shared_bytes => (Table::FewerCopies, bytes * copies),
            _ => (Table::Cache, 16 * CACHE_SLOTS),
        };
        Self { table, operator, checks_indices, places, copies, shared_bytes }
    }

    /// Gives the kernel of that file, and a call in which its blocks take the tiles in turn.
    pub fn bind<'a>(
        self,
        gpu: &CudaPar,
        (file, tells_host): (&'static str, bool),
        moves: Argument<'a>,
        own: &[Named<'a>],
    ) -> Result<(Bound<'a>, Call<'static>)> {
        let Self { table, operator, checks_indices, places, copies, shared_bytes } = self;
        let common = [
            ("Input", moves),
            ("PLACES", Argument::number(places)),
            ("COPIES", Argument::number(copies)),
        ];
        let plan = FoldPlan { file, tells_host, table, operator, checks_indices };
        let bound = Bound::new(gpu, plan, &[&common, own].concat())?;
        let max_blocks = Tuning::of(gpu).fold_blocks * gpu.queue().device.processors;
        let blocks = Some(bound.kernel.require_blocks_for(moves.len)?.min(max_blocks));
        Ok((
            bound,
            Call { len: moves.len, blocks, shared_bytes: Some(shared_bytes), ..Call::default() },
        ))
    }
}

#[derive(Clone, PartialEq)]
struct FoldPlan {
    file: &'static str,
    tells_host: bool,
    table: Table,
    operator: Exact,
    checks_indices: bool,
}

impl Plan for FoldPlan {
    fn program(&self, mut generator: Generator, tuning: &Tuning) -> Result<Program> {
        let moves = generator.view("Input");
        let (_, value) = moves.item.parts().nth(2).expect("a move has a value");
        // The other tables take several times the code for each item.
        let weight = moves.weight.max(if self.table == Table::CopyForEachLane { 1 } else { 32 });
        // A view may name wide buffers that its moves do not need.
        let fitting = (tuning.fold_bytes / moves.bytes().max(1)).max(4);
        let items = power_of_two_within(fitting).min(copies_within_budget(weight)).min(MAX_ITEMS);

        generator.inline_up_to(UNROLLING_BUDGET / 2);
        generator.checks_indices = true;
        generator.tells_host = self.tells_host;

        generator.shared_bytes = tuning.fold_shared_bytes;
        generator.alias("FOLDED", value);
        generator.constant("FOLD", self.operator as u8);
        generator.constant("CACHES", self.table == Table::Cache);
        generator.constant("CACHE_SLOTS", CACHE_SLOTS);
        generator.constant("COPY_FOR_EACH", self.table == Table::CopyForEachLane);
        generator.constant("CHECKED", self.checks_indices);
        // A run's moves are used up one by one, so their size does not limit it.
        generator.constant("RUN", run_len(&[&ViewShape { item: Ty::BOOL, ..moves }]).min(items));
        generator.finish(self.file, Shape { threads: tuning.fold_threads, items })
    }
}
