//! A sample sort: each rank sorts its part, sends each other rank one piece, and merges what it gets.

use std::ops::Range;

use impel_core::Result;
use impel_core::prelude::*;

use crate::Cluster;
use crate::cuts::cut;
use crate::exchange::Routes;
use crate::ranks::Edges;

pub fn sort<P: ExecutionPolicy, T: Element>(
    cluster: &Cluster<P>,
    data: impl Input<P::System, Item = T> + Output<P::System>,
    less: impl OpOn<P::System, (T, T), Output = bool>,
) -> Result<()> {
    let (local, mut data) = (&cluster.local, data.into_view());
    let parts = cluster.begin::<T>("sort", || cluster.checked_len(data.by_ref()))?;
    cluster.step(|| local.sort_by(data.by_ref(), less.by_ref()))?;
    let routes = Routes::new(cluster, cut(cluster, data.by_ref(), &parts, &less)?);
    let mut runs = routes.exchange(data.by_ref())?;
    merge_all(cluster, routes.incoming, |task| match task {
        Task::Merge(a, b) => {
            let merged = data.by_ref().slice(a.start..b.end);
            local.merge_by(runs.slice(a), runs.slice(b), merged, less.by_ref())
        }
        Task::CopyToRuns => local.copy(data.by_ref(), &mut runs),
        Task::CopyToData => local.copy(&runs, data.by_ref()),
    })
}

pub fn sort_by_key<P: ExecutionPolicy, K: Element, V: Element>(
    cluster: &Cluster<P>,
    keys: impl Input<P::System, Item = K> + Output<P::System>,
    values: impl Input<P::System, Item = V> + Output<P::System>,
    less: impl OpOn<P::System, (K, K), Output = bool>,
) -> Result<()> {
    let (local, mut keys, mut values) = (&cluster.local, keys.into_view(), values.into_view());
    let check = || cluster.checked_len(zip((keys.by_ref(), values.by_ref())));
    let parts = cluster.begin::<(K, V)>("sort_by_key", check)?;
    cluster.step(|| local.sort_by_key_by(keys.by_ref(), values.by_ref(), less.by_ref()))?;
    let routes = Routes::new(cluster, cut(cluster, keys.by_ref(), &parts, &less)?);
    let mut runs = (routes.exchange(keys.by_ref())?, routes.exchange(values.by_ref())?);
    merge_all(cluster, routes.incoming, |task| {
        let (keys, values) = (keys.by_ref(), values.by_ref());
        match task {
            Task::Merge(a, b) => local.merge_by_key_by(
                runs.0.slice(a.clone()),
                runs.1.slice(a.clone()),
                runs.0.slice(b.clone()),
                runs.1.slice(b.clone()),
                keys.slice(a.start..b.end),
                values.slice(a.start..b.end),
                less.by_ref(),
            ),
            Task::CopyToRuns => local.copy(zip((keys, values)), zip((&mut runs.0, &mut runs.1))),
            Task::CopyToData => local.copy(zip((&runs.0, &runs.1)), zip((keys, values))),
        }
    })
}

enum Task {
    /// Two adjacent runs, to the same places of the data.
    Merge(Range<usize>, Range<usize>),
    CopyToRuns,
    CopyToData,
}

/// Merges the received runs in pairs until one is left, in the data. The runs hold every item
/// throughout, so a merge that fails loses none.
fn merge_all<P: ExecutionPolicy>(
    cluster: &Cluster<P>,
    Edges(mut edges): Edges,
    mut run: impl FnMut(Task) -> Result<()>,
) -> Result<()> {
    edges.dedup();
    let edge = |index: usize| edges[index.min(edges.len() - 1)];
    let count = edges.len() - 1;
    let mut outcome = Ok(());
    if count > 1 {
        outcome = cluster.attempt(|| {
            for width in (0..count.next_power_of_two().ilog2()).map(|level| 1 << level) {
                if width > 1 {
                    run(Task::CopyToRuns)?;
                }
                for first in (0..count).step_by(2 * width) {
                    let (start, seam, end) =
                        (edge(first), edge(first + width), edge(first + 2 * width));
                    run(Task::Merge(start..seam, seam..end))?;
                }
            }
            Ok(())
        });
    }
    if count <= 1 || outcome.is_err() {
        outcome = outcome.and(cluster.attempt(|| run(Task::CopyToData)));
    }
    cluster.agree(outcome)
}
