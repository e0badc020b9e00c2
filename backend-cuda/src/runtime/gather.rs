//! Holds back a batch's launches, and replays them as a graph if it has seen the same ones before.
//!
//! A graph serves only a sequence whose every byte is equal, addresses included. So it does just what
//! the launches would, whichever vectors now lie there.

use std::collections::HashMap;
use std::mem::take;

use super::graph::Graph;
use super::work::Work;
use super::{Device, DriverError, RawStream};

/// The GPU runs one sequence while the next is gathered. A loop of up to 6 launches fills each alike.
const KERNELS_PER_SEQUENCE: usize = 60;
/// A shorter one is as quick to launch as its graph would be.
const MIN_GRAPH_LEN: usize = 4;
const MAX_REMEMBERED: usize = 64;

#[derive(Default)]
pub struct Gatherer {
    sequence: Vec<Work>,
    epochs: Vec<u32>,
    kernels: usize,
    /// One that has come only once has no graph yet.
    seen: HashMap<Vec<Work>, Option<Graph>>,
    /// Whoever sends the work may not be the one who must hear of this.
    pub failure: Option<DriverError>,
}

impl Gatherer {
    /// Gives whether the sequence should now be sent.
    pub fn add(&mut self, work: Work, epoch: u32) -> bool {
        self.kernels += usize::from(matches!(work, Work::Kernel { .. }));
        self.sequence.push(work);
        self.epochs.push(epoch);
        self.kernels == KERNELS_PER_SEQUENCE || self.sequence.len() == 4 * KERNELS_PER_SEQUENCE
    }

    /// # Safety
    /// As for [`Work::start`], of all that has been added.
    pub unsafe fn send(&mut self, device: &Device, stream: RawStream) {
        let (sequence, epochs) = (take(&mut self.sequence), take(&mut self.epochs));
        let (is_long, mut is_new) = (take(&mut self.kernels) >= MIN_GRAPH_LEN, false);
        let graph = match is_long.then(|| self.seen.get_mut(&sequence)) {
            // One that cannot be made costs only speed.
            Some(Some(graph @ None)) => {
                Graph::new(device, &sequence).ok().map(|new| &*graph.insert(new))
            }
            Some(Some(Some(graph))) => Some(&*graph),
            unknown => {
                is_new = unknown.is_some();
                None
            }
        };
        // SAFETY: the caller vouches for the work, and the graph does the same.
        let sent = unsafe {
            match graph {
                Some(graph) => graph.launch(stream),
                None => sequence
                    .iter()
                    .zip(epochs)
                    .try_for_each(|(work, epoch)| work.start(stream, epoch)),
            }
        };
        self.failure = self.failure.or(sent.err());
        if is_new {
            if self.seen.len() == MAX_REMEMBERED {
                self.seen.clear();
            }
            self.seen.insert(sequence, None);
        }
    }
}
