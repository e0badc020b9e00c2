//! Runs the tiles of a job in one pass over memory.
//!
//! A thread climbs a tile, which stays in its cache, and publishes the total. To descend, it needs
//! the totals of all the tiles before, so it first climbs its next tile to give them time. Only
//! totals are published, never prefixes, so no chain of waits runs from tile to tile.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use impel_core::Result;
use impel_core::backend::BadIndex;
use impel_core::host::{self, Carry, Table, Tiles, Workers, nth_range};

use crate::Par;
use crate::team::Tickets;
use crate::total::Total;

/// Tens of microseconds: several times what a running thread takes to climb a tile.
const MOST_SPINS: usize = 2000;

pub fn run(par: &Par, job: &impl Tiles) -> Result<()> {
    let (len, tile_len) = job.lengths();
    if len <= 2 * tile_len || par.threads() == 1 {
        return host::run_in_order(&par.resource, job);
    }
    let tiles = len.div_ceil(tile_len);
    let (totals, left_over) =
        (Table::new(&par.resource, tiles)?, Table::new(&par.resource, tiles)?);
    let mut pipeline = Pipeline { job, totals, left_over, is_second_pass: false };
    let mut room = job.room(&par.resource)?;

    pipeline.pass(par, &mut room)?;
    if pipeline.left_over.iter().any(|tile| tile.load(Relaxed)) {
        // Every total is published by now, so this pass never waits.
        pipeline.is_second_pass = true;
        pipeline.pass(par, &mut room)?;
    }
    Ok(())
}

struct Pipeline<'a, J: Tiles> {
    job: &'a J,
    totals: Table<Total<J::Total>>,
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

impl<J: Tiles> Pipeline<'_, J> {
    fn pass(&self, par: &Par, room: &mut J::Room) -> Result<()> {
        // A helper that can get no scratch leaves the work to the others.
        let help = |tickets: &Tickets| {
            self.job.room(&par.resource).map_or(Ok(()), |mut room| self.work(&mut room, tickets))
        };
        par.share(self.totals.len(), &mut |tickets| self.work(room, tickets), &help)
    }

    fn work(&self, room: &mut J::Room, tickets: &Tickets) -> Result<(), BadIndex> {
        let mut progress = Progress { carry: Carry::new(self.job.seed()), given_up_on: None };
        let mut tiles = std::iter::from_fn(|| tickets.take())
            .filter(|&tile| !self.is_second_pass || self.left_over[tile].load(Relaxed));
        let mut set_aside = None;
        loop {
            let next = tiles.next();
            if let Some(tile) = next {
                self.climb(room, tile)?;
            }
            J::swap(room);
            if let Some(tile) = std::mem::replace(&mut set_aside, next) {
                self.descend(room, tile, &mut progress)?;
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

    fn climb(&self, room: &mut J::Room, tile: usize) -> Result<(), BadIndex> {
        // SAFETY: the ticket gives this thread the tile, and with it the right to publish its total.
        unsafe {
            if let Some(total) = self.job.climb(room, self.positions(tile))?
                && !self.is_second_pass
            {
                self.totals[tile].publish(total);
            }
        }
        Ok(())
    }

    fn descend(
        &self,
        room: &mut J::Room,
        tile: usize,
        progress: &mut Progress<J::Total>,
    ) -> Result<(), BadIndex> {
        if !self.catch_up(progress, tile) {
            self.left_over[tile].store(true, Relaxed);
            return Ok(());
        }
        // SAFETY: this thread has climbed the tile, which no other touches.
        unsafe {
            self.job.descend(room, self.positions(tile), &progress.carry, self.totals[tile].wait(0))
        }
    }

    /// Takes in the totals of the tiles before `end`, unless one is too long in coming. Its thread
    /// may be descheduled, or may be this one, if the operator called rayon and stole this task.
    fn catch_up(&self, progress: &mut Progress<J::Total>, end: usize) -> bool {
        for tile in progress.carry.count()..end {
            let spins = if progress.given_up_on == Some(tile) { 0 } else { MOST_SPINS };
            let Some(total) = self.totals[tile].wait(spins) else {
                progress.given_up_on = Some(tile);
                return false;
            };
            progress.carry.push(total, |a, b| self.job.combine(a, b));
        }
        true
    }
}
