//! Moves pieces of each rank's items to the others, a chunk at a time.

use std::ops::Range;

use impel_core::Result;
use impel_core::backend::DeviceId;
use impel_core::prelude::*;

use crate::Cluster;
use crate::ranks::Edges;

/// Far below MPI's limit on a message, and enough for a GPU's copy to go through its pinned chunks.
const CHUNK_BYTES: usize = 8 << 20;
const PAGE_BYTES: usize = 4096;

pub fn rebalance<P: ExecutionPolicy, T: Element>(
    cluster: &Cluster<P>,
    input: impl Input<P::System, Item = T>,
) -> Result<Vector<T, P::System>> {
    let mut input = input.into_view();
    let parts = cluster.begin::<T>("rebalance", || cluster.checked_len(input.by_ref()))?;
    let (own, len, count) = (parts.piece(cluster.ranks.own), parts.end(), cluster.ranks.count);
    let even_starts = (0..=count).map(|rank| len / count * rank + rank.min(len % count));
    let cuts = even_starts.map(|start| start.clamp(own.start, own.end) - own.start);
    Routes::new(cluster, Edges(cuts.collect())).exchange(input)
}

/// Which of this rank's items go to each rank, and where those from each rank will lie.
pub struct Routes<'a, P> {
    cluster: &'a Cluster<P>,
    outgoing: Edges,
    pub incoming: Edges,
}

impl<'a, P: ExecutionPolicy> Routes<'a, P> {
    pub fn new(cluster: &'a Cluster<P>, outgoing: Edges) -> Self {
        let lengths = Vec::from_iter(outgoing.pieces().map(|piece| piece.len()));
        Self { cluster, outgoing, incoming: Edges::of_lengths(cluster.ranks.transpose(&lengths)) }
    }

    /// Gives the items that come to this rank. The call has begun on a type that holds theirs.
    pub fn exchange<T: Element>(
        &self,
        items: impl Input<P::System, Item = T>,
    ) -> Result<Vector<T, P::System>> {
        let (cluster, mut items) = (self.cluster, items.into_view());
        let (local, own, count) = (&cluster.local, cluster.ranks.own, cluster.ranks.count);
        let chunk_len = CHUNK_BYTES.div_ceil(size_of::<T>());
        let (mut received, mut stage) = cluster.step(|| {
            let mut received = local.vector(self.incoming.end())?;
            if local.device() == DeviceId::HOST && !received.is_empty() {
                // All the threads take the page faults now, or MPI's one would take them all.
                let zero = received.get(0)?;
                local.fill((&mut received).step_by((PAGE_BYTES / size_of::<T>()).max(1)), zero)?;
            }
            let kept = items.by_ref().slice(self.outgoing.piece(own));
            local.copy(kept, received.slice_mut(self.incoming.piece(own)))?;
            let capacity = |edges: &Edges| chunk_len.min(edges.end() - edges.piece(own).len());
            Ok((received, Stage::new(local, capacity(&self.outgoing), capacity(&self.incoming))?))
        })?;

        // A rank that fails goes on passing chunks, so that none is left waiting.
        let mut outcome = Ok(());
        for shift in 1..count {
            let (to, from) = ((own + shift) % count, (own + count - shift) % count);
            let (mut unsent, mut unfilled) = (self.outgoing.piece(to), self.incoming.piece(from));
            while !(unsent.is_empty() && unfilled.is_empty()) {
                let (sent, filled) = (take(&mut unsent, chunk_len), take(&mut unfilled, chunk_len));
                let chunk = items.by_ref().slice(sent.clone());
                outcome = outcome.and_then(|()| cluster.attempt(|| stage.load(local, chunk)));
                let (outgoing, incoming) = stage.buffers(sent.len(), &mut received, filled.clone());
                // SAFETY: `begin` has compared the ranks' types, and both ends cut a piece alike.
                unsafe { cluster.ranks.pass((outgoing, to), (incoming, from)) };
                outcome =
                    outcome.and_then(|()| cluster.attempt(|| stage.store(&mut received, filled)));
            }
        }
        cluster.agree(outcome).map(|()| received)
    }
}

fn take(range: &mut Range<usize>, most: usize) -> Range<usize> {
    let taken = range.start..range.start + most.min(range.len());
    range.start = taken.end;
    taken
}

/// Where a chunk lies side by side for MPI, which can reach only the host's memory.
struct Stage<T, S: System> {
    packed: Vector<T, S>,
    /// For a device: the chunks on their way out and in.
    on_host: Option<[Vec<T>; 2]>,
}

impl<T: Element, S: System> Stage<T, S> {
    fn new(
        local: &impl ExecutionPolicy<System = S>,
        outgoing: usize,
        incoming: usize,
    ) -> Result<Self> {
        let on_host = match local.device() {
            DeviceId::HOST => None,
            _ => Some([Seq.vector(outgoing)?.into(), Seq.vector(incoming)?.into()]),
        };
        Ok(Self { packed: local.vector(outgoing)?, on_host })
    }

    fn load(
        &mut self,
        local: &impl ExecutionPolicy<System = S>,
        chunk: impl Input<S, Item = T>,
    ) -> Result<()> {
        let chunk = chunk.into_view();
        let len = chunk.len();
        local.copy(chunk, self.packed.slice_mut(..len))?;
        let Some([outgoing, _]) = &mut self.on_host else { return Ok(()) };
        copy(&self.packed.slice(..len), &mut outgoing[..len])
    }

    /// The first `len` items of the loaded chunk, and the room for those that go to a range of `received`.
    fn buffers<'a>(
        &'a mut self,
        len: usize,
        received: &'a mut Vector<T, S>,
        range: Range<usize>,
    ) -> (&'a [T], &'a mut [T]) {
        if let Some([outgoing, incoming]) = &mut self.on_host {
            return (&outgoing[..len], &mut incoming[..range.len()]);
        }
        let items = |vector: &'a mut Vector<T, S>| {
            // SAFETY: the vector lies on the host, where no work is left for later, and is ours alone.
            unsafe { std::slice::from_raw_parts_mut(vector.ptr().raw(), vector.len()) }
        };
        (&items(&mut self.packed)[..len], &mut items(received)[range])
    }

    fn store(&self, received: &mut Vector<T, S>, range: Range<usize>) -> Result<()> {
        let Some([_, incoming]) = &self.on_host else { return Ok(()) };
        copy(&incoming[..range.len()], &mut received.slice_mut(range))
    }
}
