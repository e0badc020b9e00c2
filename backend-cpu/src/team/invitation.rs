//! Asks a pool's threads for help, with no more than a few jobs queued for each thread that asks.
//!
//! A job cannot be taken back, and a busy pool may leave it queued for ever. So one that is still
//! unanswered when its team has closed serves the thread's next team, and no other is spawned for that.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use rayon::ThreadPool;

use super::Team;
use crate::crew::Call;

/// One thread's jobs in one pool, and what they are now for.
struct Invitations {
    unanswered: usize,
    team: Arc<Team>,
}

type Shared = Mutex<Invitations>;

thread_local! {
    /// By the pool's address, or zero for the pool that this thread spawns into by default.
    static OPEN: RefCell<Vec<(usize, Weak<Shared>)>> = const { RefCell::new(Vec::new()) };
}

/// Has at least `guests` jobs stand ready for `team`.
pub(super) fn invite(pool: Option<&ThreadPool>, guests: usize, team: Arc<Team>) {
    let key = pool.map_or(0, |pool| std::ptr::from_ref(pool).addr());
    let new = || Arc::new(Mutex::new(Invitations { unanswered: 0, team: Arc::clone(&team) }));
    let find = |open: &RefCell<Vec<(usize, Weak<Shared>)>>| {
        let mut open = open.borrow_mut();
        open.retain(|(_, it)| it.strong_count() > 0);
        let mut known = open.iter().filter(|it| it.0 == key).filter_map(|it| it.1.upgrade());
        known.find(|it| lock(it).team.is_closed()).unwrap_or_else(|| {
            let invitations = new();
            open.push((key, Arc::downgrade(&invitations)));
            invitations
        })
    };
    // The list is gone if the thread is ending.
    let shared = OPEN.try_with(find).unwrap_or_else(|_| new());

    let lacking = {
        let mut invitations = lock(&shared);
        let lacking = guests.saturating_sub(invitations.unanswered);
        *invitations = Invitations { unanswered: invitations.unanswered + lacking, team };
        lacking
    };
    for shared in std::iter::repeat_n(shared, lacking) {
        let job = move || answer(shared).help();
        match pool {
            Some(pool) => pool.spawn(job),
            None => rayon::spawn(job),
        }
    }
}

fn answer(shared: Arc<Shared>) -> Arc<Team> {
    let mut invitations = lock(&shared);
    invitations.unanswered -= 1;
    Arc::clone(&invitations.team)
}

fn lock(shared: &Shared) -> MutexGuard<'_, Invitations> {
    shared.lock().expect("nothing panics under this lock")
}
