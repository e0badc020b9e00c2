//! The helpers of a batch. They stay awake from one call to the next, since waking a thread takes longer
//! than a short call does.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// A helper that hears of no call for this long goes back to the pool.
const PATIENCE: Duration = Duration::from_micros(200);
/// From here on it lets other threads have its core.
const EAGERNESS: Duration = Duration::from_micros(30);

pub trait Call: Send + Sync + 'static {
    /// Works on it, unless it is closed or has enough helpers.
    fn join(self: Arc<Self>);
    fn is_closed(&self) -> bool;
}

pub struct Crew {
    latest: RwLock<Option<Arc<dyn Call>>>,
    announced: Announced,
    present: AtomicUsize,
    capacity: usize,
}

/// What idle helpers watch, on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Announced {
    calls: AtomicUsize,
    is_over: AtomicBool,
}

impl Crew {
    pub fn new(capacity: usize) -> Self {
        Self {
            latest: RwLock::new(None),
            announced: Announced::default(),
            present: 0.into(),
            capacity,
        }
    }

    /// Makes a call, given the number of helpers that are sure to hear of it. That is none while an
    /// earlier call is open, since they would pass over that one for the later.
    pub fn announce<C: Call>(&self, make: impl FnOnce(usize) -> Arc<C>) -> Arc<C> {
        let mut latest = self.latest.write().unwrap_or_else(PoisonError::into_inner);
        if latest.as_ref().is_some_and(|call| !call.is_closed()) {
            return make(0);
        }
        let call = make(self.present.load(Relaxed));
        *latest = Some(Arc::clone(&call) as _);
        drop(latest);
        self.announced.calls.fetch_add(1, Relaxed);
        call
    }

    pub fn dismiss(&self) {
        self.announced.is_over.store(true, Relaxed);
    }

    /// Joins the calls that are announced, until there are no more.
    pub fn serve(&self) {
        let enter = |present| (present < self.capacity).then_some(present + 1);
        if self.present.try_update(Relaxed, Relaxed, enter).is_err() {
            return;
        }
        let mut heard = 0;
        while let Some(calls) = self.await_more_than(heard) {
            heard = calls;
            self.join_latest();
        }
        self.present.fetch_sub(1, Relaxed);
        // A call may have counted on us just now. It did so under the lock, so this look finds it.
        self.join_latest();
    }

    fn join_latest(&self) {
        let latest = self.latest.read().unwrap_or_else(PoisonError::into_inner).clone();
        latest.into_iter().for_each(Call::join);
    }

    fn await_more_than(&self, heard: usize) -> Option<usize> {
        let (start, Announced { calls, is_over }) = (Instant::now(), &self.announced);
        while !is_over.load(Relaxed) {
            match (calls.load(Relaxed), start.elapsed()) {
                (calls, _) if calls > heard => return Some(calls),
                (_, idle) if idle > PATIENCE => break,
                (_, idle) if idle > EAGERNESS => std::thread::yield_now(),
                _ => std::hint::spin_loop(),
            }
        }
        None
    }
}

impl std::fmt::Debug for Crew {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Crew({} of {})", self.present.load(Relaxed), self.capacity)
    }
}
