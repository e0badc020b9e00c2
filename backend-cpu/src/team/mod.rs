//! Shares numbered tasks between the calling thread and whichever of the pool's threads turn up.
//!
//! A rayon scope would wait for every job that it spawned, so each call would last as long as the
//! slowest thread takes to wake. Here a helper that comes after the work is done finds the team
//! closed and touches nothing, and the caller waits only for those that came in.

mod grain;
mod invitation;
pub mod pipeline;
mod tickets;
mod total;

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::{self, Thread};

pub use grain::Wake;
use impel_core::Result;
use impel_core::backend::BadIndex;
use impel_core::host::{Workers, nth_range};
use invitation::invite;
use rayon::ThreadPool;
pub use tickets::Tickets;

use crate::Par;
use crate::crew::{Call, Crew};

/// How long the caller spins for the last helpers before it sleeps.
const SPINS_BEFORE_SLEEP: usize = 2000;
const FAN_OUT: usize = 4;
const CLOSED: usize = 1 << (usize::BITS - 1);

type Work<'a> = dyn Fn(&Tickets) -> Result<(), BadIndex> + Sync + 'a;

struct Team {
    tickets: Tickets,
    /// That of the batch which the call is in.
    crew: Weak<Crew>,
    /// Whether the crew alone is too few.
    wakes_pool: bool,
    size: usize,
    /// The number of helpers that have come.
    arrived: AtomicUsize,
    /// The number of helpers at work, and the `CLOSED` bit.
    active: AtomicUsize,
    /// Lives on the caller's stack, so it may be used only by a helper that `active` counts.
    work: *const Work<'static>,
    caller: Thread,
    bad_index: OnceLock<BadIndex>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

// SAFETY: `work` points to something `Sync`.
unsafe impl Send for Team {}
// SAFETY: as for `Send`.
unsafe impl Sync for Team {}

impl Par {
    /// Runs `calls` with a policy whose helpers stay for the next call.
    pub(crate) fn with_crew<R>(&self, calls: impl FnOnce(&Self) -> R) -> R {
        if self.crew.is_some() {
            return calls(self);
        }
        let crew = Arc::new(Crew::new(self.threads() - 1));
        let result = calls(&Self { crew: Some(Arc::clone(&crew)), ..self.clone() });
        // After a panic, they leave when their patience ends.
        crew.dismiss();
        result
    }

    /// Runs `task` over `0..len` in ranges of `step`.
    pub(crate) fn share_steps(
        &self,
        len: usize,
        step: usize,
        wake: Wake,
        task: &(dyn Fn(Range<usize>) -> Result<(), BadIndex> + Sync),
    ) -> Result<()> {
        let work = |tickets: &Tickets| {
            std::iter::from_fn(|| tickets.take())
                .try_for_each(|ticket| task(nth_range(ticket, step, len)))
        };
        self.share((len.div_ceil(step), wake), &mut &work, &work)
    }

    /// Runs `tasks` tasks: the caller with `own`, and helpers with `help`. Each takes tickets until
    /// there are none, and `own` may then be called again. A bad index or a panic stops them all.
    pub(crate) fn share(
        &self,
        (tasks, wake): (usize, Wake),
        own: &mut dyn FnMut(&Tickets) -> Result<(), BadIndex>,
        help: &Work,
    ) -> Result<()> {
        let (mut tickets, mut size) = (Tickets::new(tasks), tasks);
        if wake == Wake::IfSlow && tasks > 1 && self.threads() > 1 {
            let first = Tickets::while_cheap(tasks);
            own(&first)?;
            (tickets, size) = first.rest();
        }
        let size = if size > 1 { self.threads().min(size) } else { size };
        if size <= 1 {
            return Ok(own(&tickets)?);
        }
        let form = |awake: usize| {
            Arc::new(Team {
                tickets,
                crew: self.crew.as_ref().map(Arc::downgrade).unwrap_or_default(),
                wakes_pool: awake + 1 < size,
                size,
                arrived: AtomicUsize::new(0),
                active: AtomicUsize::new(0),
                // SAFETY: only the lifetime changes, and `dismiss` ends all use before we return.
                work: unsafe { std::mem::transmute::<*const Work, *const Work<'static>>(help) },
                caller: thread::current(),
                bad_index: OnceLock::new(),
                panic: Mutex::new(None),
            })
        };
        let team = match &self.crew {
            Some(crew) => crew.announce(form),
            None => form(0),
        };
        team.attempt(|tickets| {
            team.invite(0, self.pool.as_deref());
            own(tickets)
        });
        team.dismiss();
        if let Some(panic) = team.panic.lock().expect("nothing panics under this lock").take() {
            resume_unwind(panic);
        }
        team.bad_index.get().map_or(Ok(()), |&bad_index| Err(bad_index.into()))
    }
}

impl Call for Team {
    fn join(self: Arc<Self>) {
        let member = self.arrived.fetch_add(1, Ordering::Relaxed) + 1;
        let enter = |active| (active & CLOSED == 0).then_some(active + 1);
        if member >= self.size
            || self.active.try_update(Ordering::Acquire, Ordering::Relaxed, enter).is_err()
        {
            return;
        }
        self.attempt(|tickets| {
            // On a worker, the current pool is the right one.
            self.invite(member, None);
            // SAFETY: `active` counts us, so the caller is still waiting.
            unsafe { (*self.work)(tickets) }
        });
        if self.active.fetch_sub(1, Ordering::Release) == CLOSED + 1 {
            self.caller.unpark();
        }
    }

    fn is_closed(&self) -> bool {
        self.active.load(Ordering::Relaxed) & CLOSED != 0
    }
}

impl Team {
    /// What a thread of the pool does when it answers an invitation.
    fn help(self: Arc<Self>) {
        let crew = self.crew.upgrade();
        self.join();
        crew.inspect(|crew| crew.serve());
    }

    /// Members invite each other down a tree, since waking a thread costs the waker microseconds.
    fn invite(self: &Arc<Self>, member: usize, pool: Option<&ThreadPool>) {
        let guests = (member * FAN_OUT + 1..self.size).len().min(FAN_OUT);
        if guests > 0 && self.wakes_pool {
            invite(pool, guests, Arc::clone(self));
        }
    }

    fn attempt(&self, work: impl FnOnce(&Tickets) -> Result<(), BadIndex>) {
        match catch_unwind(AssertUnwindSafe(|| work(&self.tickets))) {
            Ok(Ok(())) => return,
            Ok(Err(bad_index)) => _ = self.bad_index.set(bad_index),
            Err(panic) => *self.panic.lock().expect("nothing panics under this lock") = Some(panic),
        }
        self.tickets.withdraw();
    }

    /// Lets no more helpers in, and waits for those at work to finish their tasks.
    fn dismiss(&self) {
        self.active.fetch_or(CLOSED, Ordering::Relaxed);
        let mut spins = 0;
        while self.active.load(Ordering::Acquire) != CLOSED {
            spins += 1;
            if spins < SPINS_BEFORE_SLEEP { std::hint::spin_loop() } else { thread::park() }
        }
    }
}
