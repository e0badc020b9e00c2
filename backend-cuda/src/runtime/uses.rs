use std::sync::Arc;

use cudarc::driver::DriverError;
use impel_core::backend::Access;

use super::Queue;

/// The work that may still be using an allocation.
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
        self.0.iter().try_for_each(|earlier| queue.follow(&earlier.queue, earlier.before(access)))
    }

    pub fn note(&mut self, queue: &Arc<Queue>, number: u64, access: Access, is_call: bool) {
        let is_own = |it: &Use| Arc::ptr_eq(&it.queue, queue);
        self.0.retain(|it| is_own(it) || !it.queue.has_finished(it.used) || it.is_in_doubt());
        let own = match self.0.iter().position(is_own) {
            Some(at) => &mut self.0[at],
            None => {
                self.0.push_mut(Use { queue: Arc::clone(queue), used: 0, written: 0, computed: 0 })
            }
        };
        own.used = number;
        if access == Access::ReadWrite {
            own.written = number;
            own.computed = if is_call { number } else { own.computed };
        }
    }

    /// The queues on which a fault that has not been reported could have spoilt the contents.
    pub fn in_doubt(&self) -> impl Iterator<Item = &Arc<Queue>> {
        self.0.iter().filter(|it| it.is_in_doubt()).map(|it| &it.queue)
    }

    /// The queues with unfinished work that must come before an access of this kind.
    pub fn busy(&self, access: Access) -> impl Iterator<Item = &Arc<Queue>> {
        self.0
            .iter()
            .filter(move |it| !it.queue.has_finished(it.before(access)))
            .map(|it| &it.queue)
    }
}
