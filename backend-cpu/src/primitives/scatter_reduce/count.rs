//! Counts into many places. To stay in its cache, a thread's table holds only the low byte of each count, and
//! the rare carries go to one table that all share.

use std::ops::Range;
use std::slice;
use std::sync::Mutex;

use impel_core::backend::{BadIndex, Sink, View, derived_count};
use impel_core::host::{SharedScratch, Workers, nth_range};
use impel_core::{ExecutionPolicy, IndexType, Result};

use super::{MAX_TABLE_BYTES, PLACES_IN_A_TASK, TASK_LEN};
use crate::Par;

/// With fewer, a table of words fits in the first-level cache.
const MIN_PLACES: usize = 1 << 13;
/// A table takes a key for every so many places, to repay its page faults.
const PLACES_PER_KEY: usize = 2;
/// Routing keeps every thread busy, but takes up to this many times the work.
const MAX_THREADS_PER_TABLE: usize = 4;

/// # Safety
/// As for `Backend::raw_count`.
pub unsafe fn count<K: IndexType>(
    par: &Par,
    keys: &impl View<Item = K>,
    bins: Option<&impl View<Item = usize>>,
    counts: &impl Sink<Item = u32>,
) -> Result<()> {
    let (len, places) = (keys.len(), counts.len());
    let tables = par.threads().min(len / TASK_LEN.max(places / PLACES_PER_KEY));
    let suits_bytes = (MIN_PLACES..=MAX_TABLE_BYTES).contains(&places)
        && tables * MAX_THREADS_PER_TABLE >= par.threads();
    // SAFETY: the arguments are checked and on the host, and `in_bytes` keeps within both lengths.
    unsafe {
        if bins.is_some() || !suits_bytes {
            return derived_count(par, keys, bins, counts);
        }
        let tally: &Tally = &|range, table, carries| tally(keys, range, table, carries);
        let write: &Write =
            &|first, totals| (first..).zip(totals).for_each(|(at, &it)| counts.write(at, it));
        par.with_crew(|par| in_bytes(par, (len, places), tables, tally, write))
    }
}

/// Counts a range of the keys in a table, and lists each place whose byte wraps.
type Tally<'a> =
    dyn Fn(Range<usize>, &mut [u8], &mut Vec<usize>) -> Result<(), BadIndex> + Sync + 'a;
/// Writes the counts from a place on.
type Write<'a> = dyn Fn(usize, &[u32]) + Sync + 'a;

#[inline]
fn in_bytes(
    par: &Par,
    (len, places): (usize, usize),
    count: usize,
    tally: &Tally,
    write: &Write,
) -> Result<()> {
    let tables = SharedScratch::<u8>::new(par.scratch(), count, places)?;
    let carried = Mutex::new(par.vector::<u32>(places)?);
    // SAFETY: each table goes to one thread, and is cleared before it is read.
    unsafe {
        par.share_ranges(count, 1, &|table| {
            tables.part(table.start).write_bytes(0, places);
            Ok(())
        })?;
        par.share_tasks(count, len.div_ceil(TASK_LEN), &|task, thread| {
            let (table, mut carries) =
                (slice::from_raw_parts_mut(tables.part(thread), places), vec![]);
            tally(nth_range(task, TASK_LEN, len), table, &mut carries)?;
            if !carries.is_empty() {
                let mut carried = carried.lock().expect("nothing panics under this lock");
                carries
                    .into_iter()
                    .for_each(|place| carried.as_mut_slice()[place] += 1 << u8::BITS);
            }
            Ok(())
        })?;
        let carried = carried.into_inner().expect("nothing panics under this lock");
        par.share_ranges(places, PLACES_IN_A_TASK, &|range| {
            let totals = &mut [0; PLACES_IN_A_TASK][..range.len()];
            totals.copy_from_slice(&carried.as_slice()[range.clone()]);
            for table in (0..count).map(|number| tables.part(number)) {
                let bytes = slice::from_raw_parts(table.add(range.start), range.len());
                totals.iter_mut().zip(bytes).for_each(|(total, &byte)| *total += u32::from(byte));
            }
            write(range.start, totals);
            Ok(())
        })
    }
}

/// # Safety
/// The keys are on the host, and the range lies within them.
#[inline(never)]
unsafe fn tally<K: IndexType>(
    keys: &impl View<Item = K>,
    range: Range<usize>,
    table: &mut [u8],
    carries: &mut Vec<usize>,
) -> Result<(), BadIndex> {
    for position in range {
        // SAFETY: the caller has host access to these keys.
        let place = unsafe { keys.read(position)? }.__to_usize();
        let Some(byte) = table.get_mut(place) else { continue };
        *byte = byte.wrapping_add(1);
        if *byte == 0 {
            std::hint::cold_path();
            carries.push(place);
        }
    }
    Ok(())
}
