//! How finely to cut a call, and when to wake threads for it. Nothing but a clock tells what an operator
//! costs, so the caller times the first items of a short input.

use std::ops::Range;
use std::time::{Duration, Instant};

use impel_core::Result;
use impel_core::backend::BadIndex;
use impel_core::host::Workers;

use crate::Par;

/// Even the cheapest work on this much is worth sharing.
const LONG_BYTES: usize = 1 << 20;
const SLOW_TASKS_PER_THREAD: usize = 4;
/// Where the trials end. They take at most an eighth of the items, but for the first.
const TRIAL_ENDS: [usize; 3] = [1, 8, 64];
/// Well over what the cache misses of a cold start take.
const SLOW_TRIAL: Duration = Duration::from_micros(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Wake {
    AtOnce,
    /// The caller starts alone, and asks for help if its first tasks show that it needs any.
    IfSlow,
}

impl Par {
    /// For a pass over this many items. The helpers of a batch are awake already.
    pub(crate) fn wake_for(&self, len: usize, item_bytes: usize) -> Wake {
        let is_long = len >= LONG_BYTES / item_bytes;
        if is_long || self.crew.is_some() { Wake::AtOnce } else { Wake::IfSlow }
    }

    /// As `Workers::task_len`.
    pub(crate) fn task_len_by_trial(
        &self,
        len: usize,
        usual: usize,
        trial: &mut dyn FnMut(Range<usize>) -> Result<(), BadIndex>,
    ) -> Result<usize> {
        let fine = len.div_ceil(SLOW_TASKS_PER_THREAD * self.threads()).next_power_of_two();
        // A batch shares its tasks at no cost, so there a trial would be all that holds it up.
        if len < 2 || self.threads() == 1 || fine >= usual || self.crew.is_some() && len > usual {
            return Ok(usual);
        }
        let (start, mut done) = (Instant::now(), 0);
        for end in TRIAL_ENDS.into_iter().filter(|&end| end == 1 || end <= len / 8) {
            trial(std::mem::replace(&mut done, end)..end)?;
            if start.elapsed() > SLOW_TRIAL {
                return Ok(fine);
            }
        }
        Ok(usual)
    }
}
