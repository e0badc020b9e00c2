//! Hands out task numbers in ascending order.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// One thread finishes less work than this before others could wake and take much of it.
const WORTH_SHARING: Duration = Duration::from_micros(50);
/// The least work that repays waking one more thread.
const MIN_SHARE: Duration = Duration::from_micros(10);

/// Threads take this line from each other, so it holds nothing that they only read.
#[repr(align(128))]
struct Counter(AtomicUsize);

pub struct Tickets {
    next: Counter,
    count: usize,
    /// When the caller began on them by itself, to see how long they take.
    alone_since: Option<Instant>,
}

impl Tickets {
    pub fn new(count: usize) -> Self {
        Self { next: Counter(0.into()), count, alone_since: None }
    }

    /// These run out early, as soon as the rest seem worth sharing.
    pub fn while_cheap(count: usize) -> Self {
        Self { alone_since: Some(Instant::now()), ..Self::new(count) }
    }

    pub fn take(&self) -> Option<usize> {
        if self.alone_since.is_some() && self.time_left() > WORTH_SHARING {
            return None;
        }
        Some(self.next.0.fetch_add(1, Relaxed)).filter(|&ticket| ticket < self.count)
    }

    pub fn withdraw(&self) {
        self.next.0.store(self.count, Relaxed);
    }

    /// Those not yet taken, and how many threads they could keep busy.
    pub fn rest(self) -> (Self, usize) {
        let busy = self.left().min(self.time_left().div_duration_f32(MIN_SHARE) as usize);
        (Self { alone_since: None, ..self }, busy)
    }

    fn left(&self) -> usize {
        self.count.saturating_sub(self.next.0.load(Relaxed))
    }

    /// What the rest would take the caller, at its pace so far.
    fn time_left(&self) -> Duration {
        match (self.alone_since, self.count - self.left()) {
            (Some(start), done @ 1..) => start.elapsed().mul_f64(self.left() as f64 / done as f64),
            _ => Duration::ZERO,
        }
    }
}
