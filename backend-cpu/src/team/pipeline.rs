//! Runs the tiles of a job in one pass over memory.
//!
//! A thread sweeps up a tile, which stays in its cache, and publishes the total. To sweep down, it needs
//! the totals of all the tiles before, so it first sweeps up its next tile to give them time. Only
//! totals are published, never prefixes, so no chain of waits runs from tile to tile.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use impel_core::Result;
use impel_core::backend::BadIndex;
use impel_core::host::{self, Carry, Table, Tiles, Workers, nth_range};

use super::Tickets;
use super::total::Total;
use crate::Par;

/// Tens of microseconds: several times what a running thread takes to sweep up a tile.
const MAX_SPINS: usize = 2000;

pub fn run<T: Copy + Send + Sync, R>(
    par: &Par,
    job: &dyn Tiles<Total = T, Scratch = R>,
) -> Result<()> {
    let (len, tile_len) = job.lengths();
    if len <= 2 * tile_len || par.threads() == 1 {
        return host::run_in_order(&par.resource, job);
    }
    let tiles = len.div_ceil(tile_len);
    let (totals, left_over) =
        (Table::new(&par.resource, tiles)?, Table::new(&par.resource, tiles)?);
    let mut pipeline = Pipeline { job, totals, left_over, is_second_pass: false };
    let mut scratch = job.scratch(&par.resource)?;

    pipeline.pass(par, &mut scratch)?;
    if pipeline.left_over.iter().any(|tile| tile.load(Relaxed)) {
        // Every total is published by now, so this pass never waits.
        pipeline.is_second_pass = true;
        pipeline.pass(par, &mut scratch)?;
    }
    Ok(())
}

struct Pipeline<'a, T, R> {
    job: &'a dyn Tiles<Total = T, Scratch = R>,
    totals: Table<Total<T>>,
    /// The tiles that gave up waiting in the first pass, and wrote nothing.
    left_over: Table<AtomicBool>,
    is_second_pass: bool,
}

/// What one thread knows of the totals.
struct Progress<T> {
    carry: Carry<T>,
    /// A total that it has waited for in vain, and will not wait for again.
    given_up_on: Option<usize>,
}

impl<T: Copy + Send + Sync, R> Pipeline<'_, T, R> {
    fn pass(&self, par: &Par, scratch: &mut R) -> Result<()> {
        // A helper that can get no scratch leaves the work to the others.
        let help = |tickets: &Tickets| {
            self.job
                .scratch(&par.resource)
                .map_or(Ok(()), |mut scratch| self.work(&mut scratch, tickets))
        };
        par.share(self.totals.len(), &mut |tickets| self.work(scratch, tickets), &help)
    }

    fn work(&self, scratch: &mut R, tickets: &Tickets) -> Result<(), BadIndex> {
        let mut progress = Progress { carry: Carry::new(self.job.seed()), given_up_on: None };
        let mut tiles = std::iter::from_fn(|| tickets.take())
            .filter(|&tile| !self.is_second_pass || self.left_over[tile].load(Relaxed));
        let mut set_aside = None;
        loop {
            let next = tiles.next();
            if let Some(tile) = next {
                self.up_sweep(scratch, tile)?;
            }
            self.job.swap(scratch);
            if let Some(tile) = std::mem::replace(&mut set_aside, next) {
                self.down_sweep(scratch, tile, &mut progress)?;
            }
            if next.is_none() {
                return Ok(());
            }
        }
    }

    fn positions(&self, tile: usize) -> Range<usize> {
        let (len, tile_len) = self.job.lengths();
        nth_range(tile, tile_len, len)
    }

    fn up_sweep(&self, scratch: &mut R, tile: usize) -> Result<(), BadIndex> {
        // SAFETY: the ticket gives this thread the tile, and with it the right to publish its total.
        unsafe {
            if let Some(total) = self.job.up_sweep(scratch, self.positions(tile))?
                && !self.is_second_pass
            {
                self.totals[tile].publish(total);
            }
        }
        Ok(())
    }

    fn down_sweep(
        &self,
        scratch: &mut R,
        tile: usize,
        progress: &mut Progress<T>,
    ) -> Result<(), BadIndex> {
        if !self.catch_up(progress, tile) {
            self.left_over[tile].store(true, Relaxed);
            return Ok(());
        }
        // SAFETY: this thread has swept the tile up, which no other touches.
        unsafe {
            let total = self.totals[tile].wait(0);
            self.job.down_sweep(scratch, self.positions(tile), &progress.carry, total)
        }
    }

    /// Takes in the totals of the tiles before `end`, unless one is too long in coming. Its thread
    /// may be descheduled, or may be this one, if the operator called rayon and stole this task.
    fn catch_up(&self, progress: &mut Progress<T>, end: usize) -> bool {
        for tile in progress.carry.count()..end {
            let spins = if progress.given_up_on == Some(tile) { 0 } else { MAX_SPINS };
            let Some(total) = self.totals[tile].wait(spins) else {
                progress.given_up_on = Some(tile);
                return false;
            };
            progress.carry.push(total, &|a, b| self.job.combine(a, b));
        }
        true
    }
}
