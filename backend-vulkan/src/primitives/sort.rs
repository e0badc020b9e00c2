//! The radix sort. Other orders get core's merge sort.

use impel_core::backend::{
    Backend, Contents, Order, Radix, ScanKind, Sink, Spare, View, derived_sort,
};
use impel_core::kernel::Argument;
use impel_core::ops::Plus;
use impel_core::view::constant;
use impel_core::{Num, Result};

use super::elementwise::copy_first;
use super::plan::{Bound, Scratch};
use super::scan::Scan;
use crate::VulkanPar;

const BINS: usize = 256;

/// # Safety
/// As for `Backend::raw_sort`.
pub unsafe fn sort<D: View + Sink, O: Order<D::Item>>(
    gpu: &VulkanPar,
    data: &D,
    order: &O,
) -> Result<()> {
    let Some(radix) = O::RADIX.filter(|_| gpu.target.lanes > 0) else {
        return gpu.raw_as_one_call(|gpu| derived_sort(gpu, data, order));
    };
    // SAFETY: a sweep writes every spare item before the next reads any.
    unsafe {
        let spare = Spare::<D>::new(gpu, data.len())?;
        by_digits(
            gpu,
            [Argument::view(data), Argument::view(&*spare), Argument::operator(order.key())],
            radix,
        )
    }
}

/// # Safety
/// As for `Backend::raw_sort`, of the first argument, with a spare and the key's operator.
unsafe fn by_digits(gpu: &VulkanPar, arguments: [Argument; 3], radix: Radix) -> Result<()> {
    // The last tile's count includes the places past the end, so some room is left for those.
    let sweeps = if arguments[0].len < 1 << 31 { sweeps::<u32> } else { sweeps::<u64> };
    // SAFETY: our caller keeps the same contract.
    gpu.raw_as_one_call(|gpu| unsafe { sweeps(gpu, arguments, radix) })
}

/// # Safety
/// As for [`by_digits`], and a `Place` can hold any position.
unsafe fn sweeps<Place: Num>(
    gpu: &VulkanPar,
    [data, spare, key]: [Argument; 3],
    radix: Radix,
) -> Result<()> {
    let numbers =
        [("LEN", data.len), ("TILES", 0), ("PLACES", 0), ("DIGIT", 0), ("IS_COUNTING", 0)];
    let kernel = |from, to, only_counts| {
        let flags = [
            ("DESCENDING", radix.descending),
            ("IS_LONG", size_of::<Place>() == 8),
            ("ONLY_COUNTS", only_counts),
        ];
        Bound::new(
            gpu,
            ("sort/sweep_digit.rs", &flags),
            &[("From", from), ("To", to), ("KEY", key)],
            &numbers,
        )
    };
    let count_and_move =
        |from, to| Result::<_>::Ok([kernel(from, to, true)?, kernel(from, to, false)?]);
    let mut both_ways = [count_and_move(data, spare)?, count_and_move(spare, data)?];
    let tiles = both_ways[0][0].tiles(data.len)?;
    let (places, zero) =
        (Scratch::of::<Place>(gpu, BINS * tiles, Contents::Any)?, constant(Place::ZERO, 1));

    // SAFETY: counting writes all the places, whose scan keeps each item within the data.
    unsafe {
        let table = places.items::<Place>(0, BINS * tiles);
        let (table, op, seed) = (
            Argument::view(&table),
            Argument::operator::<(Place, Place), _>(&Plus),
            Argument::view(&zero),
        );
        let mut scan = Scan {
            input: table,
            output: table,
            op,
            seed,
            kind: ScanKind::Exclusive(()),
            only_last: false,
        }
        .chain(gpu)?;
        if both_ways[0][0].kernel.interface.heeds_faults {
            // After a fault a sweep may miss places, which must still hold valid items.
            copy_first(gpu, data.len, data, spare)?;
        }
        for digit in 0..radix.bytes {
            let [count, sweep] = both_ways[digit % 2].each_mut().map(|it| {
                it.set("TILES", tiles).set("PLACES", places.address()).set("DIGIT", digit)
            });
            count.set("IS_COUNTING", 1).launch(gpu, 0..tiles)?;
            scan.run(gpu)?;
            sweep.launch(gpu, 0..tiles)?;
        }
        if radix.bytes % 2 == 1 { copy_first(gpu, data.len, spare, data) } else { Ok(()) }
    }
}
