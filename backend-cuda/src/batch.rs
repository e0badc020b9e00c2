//! The policy that a batch's calls are given.
//!
//! It has a stream to itself, so that its faults are its own whatever other threads do with the
//! caller's policy. Vectors keep the two streams in order, as they would any others.

use std::sync::Arc;

use impel_core::{ExecutionPolicy, Result};

use crate::runtime::Queue;
use crate::{CudaPar, Stream};

pub struct Batch<'a> {
    policy: CudaPar,
    /// Keeps the batch's stream afterwards, with the graphs that it has made.
    parent: Option<&'a Stream>,
}

impl<'a> Batch<'a> {
    pub fn begin(gpu: &'a CudaPar) -> Result<Self> {
        let queue = gpu.queue();
        // The caller may queue work of its own between the calls, on a stream that it has lent.
        if queue.is_lent() || queue.gathers() {
            return Ok(Self { policy: gpu.nosync(), parent: None });
        }
        queue.take_turn().hear_earlier_faults()?;
        let spare = gpu.stream().0.batch_streams.lock().pop();
        let stream = spare.map_or_else(|| Queue::gathering(queue.device).map(Stream::of), Ok)?;
        Ok(Self { policy: gpu.on(stream).nosync(), parent: Some(gpu.stream()) })
    }

    pub fn policy(&self) -> &CudaPar {
        &self.policy
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // The panic is the batch's error, so a later call must not hear of another.
            let _ = self.policy.synchronize();
        }
        // A clone of the policy may have outlived the batch.
        let stream = self.policy.stream();
        if let Some(parent) = self.parent
            && Arc::strong_count(&stream.0) == 1
        {
            parent.0.batch_streams.lock().push(stream.clone());
        }
    }
}
