//! Runs the tiles of a job in one pass over memory.
//!
//! A thread sweeps up a tile, which stays in its cache, and publishes the total. To sweep down, it needs
//! the totals of all the tiles before, so it first sweeps up its next tile to give them time. Only
//! totals are published, never prefixes, so no chain of waits runs from tile to tile.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use impel_core::Result;
use impel_core::backend::BadIndex;
use impel_core::host::{self, Carry, TILE_BYTES, Table, Tiles, Workers, nth_range};

use super::Tickets;
use super::total::Total;
use crate::Par;

/// Tens of microseconds: several times what a running thread takes to sweep up a tile.
const MAX_SPINS: usize = 2000;
/// A thread that gives up on a job in place must leave it, so there it outwaits the scheduler.
const PATIENCE_IN_PLACE: Duration = Duration::from_millis(100);

pub fn run<T: Copy + Send + Sync, R: Send>(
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
    let mut pipeline =
        Pipeline { job, totals, left_over, abandoned: Mutex::default(), is_second_pass: false };
    let mut scratch = Some(job.scratch(&par.resource)?);

    pipeline.pass(par, &mut scratch)?;
    // Every total is published by now, so nothing more waits.
    if pipeline.left_over.iter().any(|tile| tile.load(Relaxed)) {
        pipeline.is_second_pass = true;
        pipeline.pass(par, &mut scratch)?;
    }
    Ok(pipeline.finish_abandoned()?)
}

struct Pipeline<'a, T, R> {
    job: &'a dyn Tiles<Total = T, Scratch = R>,
    totals: Table<Total<T>>,
    /// The tiles that gave up waiting in the first pass, and wrote nothing.
    left_over: Table<AtomicBool>,
    /// In place, such tiles cannot be read again. So their thread leaves its scratch here, with its tiles.
    abandoned: Mutex<Vec<(R, [Option<usize>; 2])>>,
    is_second_pass: bool,
}

/// What one thread knows of the totals.
struct Progress<T> {
    carry: Carry<T>,
    /// A total that it has waited for in vain, and will not wait for again.
    given_up_on: Option<usize>,
}

impl<T: Copy + Send + Sync, R: Send> Pipeline<'_, T, R> {
    fn pass(&self, par: &Par, scratch: &mut Option<R>) -> Result<()> {
        // A helper that can get no scratch leaves the work to the others.
        let help =
            |tickets: &Tickets| self.work(&mut self.job.scratch(&par.resource).ok(), tickets);
        let tasks = (self.totals.len(), par.wake_for(self.totals.len(), TILE_BYTES));
        par.share(tasks, &mut |tickets| self.work(scratch, tickets), &help)
    }

    /// A thread leaves early only for want of another's total, so the last one takes all the tickets.
    fn work(&self, held: &mut Option<R>, tickets: &Tickets) -> Result<(), BadIndex> {
        let mut progress = self.no_progress();
        let mut tiles = std::iter::from_fn(|| tickets.take())
            .filter(|&tile| !self.is_second_pass || self.left_over[tile].load(Relaxed));
        let mut set_aside = None;
        while let Some(scratch) = held {
            let next = tiles.next();
            if let Some(tile) = next {
                self.up_sweep(scratch, tile)?;
            }
            self.job.swap(scratch);
            match std::mem::replace(&mut set_aside, next) {
                Some(tile) if self.catch_up(&mut progress, tile) => {
                    self.down_sweep(scratch, tile, &progress)?;
                }
                Some(tile) if self.job.is_in_place() => {
                    let mut abandoned =
                        self.abandoned.lock().expect("nothing panics under this lock");
                    abandoned.extend(held.take().map(|scratch| (scratch, [Some(tile), next])));
                }
                Some(tile) => self.left_over[tile].store(true, Relaxed),
                None => {}
            }
            if next.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn finish_abandoned(mut self) -> Result<(), BadIndex> {
        let abandoned = std::mem::take(&mut self.abandoned).into_inner();
        for (mut scratch, tiles) in abandoned.expect("nothing panics under this lock") {
            let mut progress = self.no_progress();
            for tile in tiles.into_iter().flatten() {
                assert!(self.catch_up(&mut progress, tile), "every total is published");
                self.down_sweep(&mut scratch, tile, &progress)?;
                self.job.swap(&mut scratch);
            }
        }
        Ok(())
    }

    fn no_progress(&self) -> Progress<T> {
        Progress { carry: Carry::new(self.job.seed()), given_up_on: None }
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
        progress: &Progress<T>,
    ) -> Result<(), BadIndex> {
        // SAFETY: the scratch holds the tile, which no other thread touches, and `progress` has caught up.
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
            let Some(total) = self.totals[tile].wait(spins).or_else(|| self.wait_in_place(tile))
            else {
                progress.given_up_on = Some(tile);
                return false;
            };
            progress.carry.push(total, &|a, b| self.job.combine(a, b));
        }
        true
    }

    fn wait_in_place(&self, tile: usize) -> Option<T> {
        let start = self.job.is_in_place().then(Instant::now)?;
        let tries = std::iter::repeat_with(std::thread::yield_now);
        tries
            .take_while(|()| start.elapsed() < PATIENCE_IN_PLACE)
            .find_map(|()| self.totals[tile].wait(0))
    }
}
