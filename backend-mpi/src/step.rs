//! Keeps the ranks together. Each runs its own work as a step, after which all go on or all fail.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::Cluster;
use crate::ranks::Edges;

/// What one rank's work came to, before the others know.
pub type Attempt<R> = std::result::Result<R, String>;

impl<P: ExecutionPolicy> Cluster<P> {
    pub(crate) fn attempt<R>(&self, work: impl FnOnce() -> Result<R>) -> Attempt<R> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        // A policy that does not wait would report a fault in some later step.
        let queued = self.local.synchronize();
        let outcome = outcome.map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
            format!("an operator panicked: {text}")
        })?;
        outcome.and_then(|value| queued.map(|()| value)).map_err(|error| error.to_string())
    }

    pub(crate) fn agree<R>(&self, attempt: Attempt<R>) -> Result<R> {
        match (self.ranks.first_message(attempt.as_ref().err().map(String::as_str)), attempt) {
            (Some((rank, cause)), _) => Err(Error::OnRank { rank, cause }),
            (None, attempt) => Ok(attempt.expect("no rank has failed")),
        }
    }

    pub(crate) fn step<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        self.agree(self.attempt(work))
    }

    /// Starts a call on items of the type `T`. `check` gives the length of this rank's part, and this
    /// gives where every part lies. From here on, the ranks are known to pass each other the same types.
    pub(crate) fn begin<T>(
        &self,
        call: &str,
        check: impl FnOnce() -> Result<usize>,
    ) -> Result<Edges> {
        let mut signature = DefaultHasher::new();
        (call, std::any::type_name::<T>(), size_of::<T>()).hash(&mut signature);
        let all = self.ranks.gather_numbers([signature.finish() as usize, self.step(check)?]);
        if let Some(rank) = all.iter().position(|[signature, _]| *signature != all[0][0]) {
            let cause = "it made another call than rank 0, or one on items of another type".into();
            return Err(Error::OnRank { rank, cause });
        }
        let parts = Edges::of_lengths(all.iter().map(|&[_, len]| len));
        let overflow = parts.pieces().zip(all).position(|(part, [_, len])| part.len() != len);
        match overflow {
            Some(rank) => Err(Error::OnRank { rank, cause: Error::TooLong.to_string() }),
            None => Ok(parts),
        }
    }

    /// The length of a view that was made from good arguments, on this rank's device.
    pub(crate) fn checked_len(&self, input: impl Input<P::System>) -> Result<usize> {
        let input = input.into_view();
        let len = input.len();
        self.local.copy(input.slice(..0), discard()).map(|()| len)
    }
}
