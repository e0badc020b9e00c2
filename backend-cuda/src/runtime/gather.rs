//! Holds back a batch's launches, and replays them as a graph if it has seen the same ones before.
//!
//! A graph serves only a sequence whose every byte is equal, addresses included. So it does just what
//! the launches would, whichever vectors now lie there.

use std::mem::take;

use super::graph::Graph;
use super::work::{Sequence, Work};
use super::{Device, DriverError, RawStream};

/// The GPU runs one sequence while the next is gathered. A loop of up to 6 launches fills each alike.
const KERNELS_PER_SEQUENCE: usize = 60;
/// A shorter one is as quick to launch as its graph would be.
const MIN_GRAPH_LEN: usize = 4;
const MAX_REMEMBERED: usize = 64;

#[derive(Default)]
pub struct Gatherer {
    sequence: Sequence,
    epochs: Vec<u32>,
    kernels: usize,
    /// The most recent first. One that has come only once has no graph yet.
    seen: Vec<(Sequence, Option<Graph>)>,
    /// Whoever sends the work may not be the one who must hear of this.
    pub failure: Option<DriverError>,
}

impl Gatherer {
    /// Gives whether the sequence should now be sent.
    pub fn add(&mut self, work: Work, arguments: impl IntoIterator<Item = u8>, epoch: u32) -> bool {
        self.kernels += usize::from(matches!(work, Work::Kernel { .. }));
        self.sequence.push(work, arguments);
        self.epochs.push(epoch);
        self.kernels == KERNELS_PER_SEQUENCE || self.epochs.len() == 4 * KERNELS_PER_SEQUENCE
    }

    /// # Safety
    /// As for [`Work::start`], of all that has been added.
    pub unsafe fn send(&mut self, device: &Device, stream: RawStream) {
        let is_long = take(&mut self.kernels) >= MIN_GRAPH_LEN;
        // SAFETY: the caller vouches for the work, and the graph does the same.
        let sent = unsafe {
            match is_long.then(|| self.recall(device)).flatten() {
                Some(graph) => graph.launch(stream),
                None => (self.sequence.iter().zip(&self.epochs)).try_for_each(
                    |((work, arguments), &epoch)| work.start(stream, arguments, epoch),
                ),
            }
        };
        self.failure = self.failure.or(sent.err());
        self.sequence.clear();
        self.epochs.clear();
    }

    /// The sequence's graph, unless it is new. One that cannot be made costs only speed.
    fn recall(&mut self, device: &Device) -> Option<&Graph> {
        let Some(at) = self.seen.iter().position(|(old, _)| *old == self.sequence) else {
            self.seen.truncate(MAX_REMEMBERED - 1);
            self.seen.insert(0, (self.sequence.clone(), None));
            return None;
        };
        self.seen[..=at].rotate_right(1);
        let graph = &mut self.seen[0].1;
        *graph = graph.take().or_else(|| Graph::new(device, &self.sequence).ok());
        graph.as_ref()
    }
}
