use std::sync::Arc;

use impel_core::backend::Access;

use super::{DriverError, Queue};

/// The work that may still be using some memory.
#[derive(Default)]
pub struct Uses(Vec<Use>);

/// The numbers of one queue's last use, its last write, and its last write by an algorithm. Zero is none.
struct Use {
    queue: Arc<Queue>,
    used: u64,
    written: u64,
    computed: u64,
}

impl Use {
    fn is_in_doubt(&self) -> bool {
        !self.queue.has_reported(self.computed)
    }

    /// The number of the last work that must come before an access of this kind.
    fn before(&self, access: Access) -> u64 {
        if access == Access::Read { self.written } else { self.used }
    }
}

impl Uses {
    pub fn order_before(&self, queue: &Queue, access: Access) -> Result<(), DriverError> {
        self.busy(access).try_for_each(|(earlier, number)| queue.follow(earlier, number))
    }

    pub fn note(&mut self, queue: &Arc<Queue>, number: u64, access: Access, is_call: bool) {
        let is_own = |it: &Use| Arc::ptr_eq(&it.queue, queue);
        self.0.retain_mut(|it| {
            // A write stands for all that it came after, so later work need follow only that.
            let is_covered = |it: &Use| queue.has_followed(&it.queue, it.used, number);
            if !is_own(it) && access == Access::ReadWrite && it.used > 0 && is_covered(it) {
                (it.used, it.written) = (0, 0);
            }
            is_own(it) || !it.queue.has_finished(it.used) || it.is_in_doubt()
        });
        let own = match self.0.iter().position(is_own) {
            Some(at) => &mut self.0[at],
            None => {
                self.0.push_mut(Use { queue: Arc::clone(queue), used: 0, written: 0, computed: 0 })
            }
        };
        own.used = own.used.max(number);
        if access == Access::ReadWrite {
            own.written = own.used;
            own.computed = if is_call { number } else { own.computed };
        }
    }

    /// Adds what the memory's next owner must follow, whatever it does.
    pub fn add_unfinished(&mut self, old: &Self) {
        for (queue, number) in old.busy(Access::ReadWrite) {
            self.note(queue, number, Access::ReadWrite, false);
        }
    }

    /// Only the work that may not be done. These must have come from `add_unfinished`.
    pub fn unfinished(&self) -> Self {
        let fresh =
            |(queue, used)| Use { queue: Arc::clone(queue), used, written: used, computed: 0 };
        Self(self.busy(Access::ReadWrite).map(fresh).collect())
    }

    /// Whether new work on `queue` would have no other queue to follow.
    pub fn are_done_for(&self, queue: Option<&Queue>) -> bool {
        let is_own = |busy: &Queue| queue.is_some_and(|queue| std::ptr::eq(queue, busy));
        self.busy(Access::ReadWrite).all(|(busy, _)| is_own(busy))
    }

    /// Waits until the host may access the memory in this way.
    pub fn wait(&self, access: Access) -> Result<(), DriverError> {
        self.busy(access).try_for_each(|(queue, _)| queue.drain().map(drop))
    }

    /// The queues on which a fault that has not been reported could have spoilt the contents.
    pub fn in_doubt(&self) -> impl Iterator<Item = &Arc<Queue>> {
        self.0.iter().filter(|it| it.is_in_doubt()).map(|it| &it.queue)
    }

    /// The unfinished work that must come before an access of this kind, by its queue and number.
    pub fn busy(&self, access: Access) -> impl Iterator<Item = (&Arc<Queue>, u64)> {
        let last = self.0.iter().map(move |it| (&it.queue, it.before(access)));
        last.filter(|(queue, number)| !queue.has_finished(*number))
    }
}
