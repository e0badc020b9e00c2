//! Finds where to cut sorted parts so that each rank gets exactly as many items as it has.
//!
//! It samples in rounds, as in Harsh, Kale and Solomonik's "Histogram sort with sampling": all the
//! ranks count their items before each sample, and only what lies between the nearest two is sampled
//! next. Keys that tie go by rank and position, which keeps the sort stable and duplicates harmless.

use std::ops::Range;

use impel_core::prelude::*;
use impel_core::random::Philox;
use impel_core::{Error, Result};

use crate::Cluster;
use crate::ranks::Edges;

/// For each cut, over all the ranks. A round leaves about a thirtieth of the doubt.
const SAMPLES_PER_ROUND: usize = 64;

/// The pieces of this rank's sorted keys that go to each rank. The call has begun on a type that holds theirs.
pub fn cut<P: ExecutionPolicy, K: Element>(
    cluster: &Cluster<P>,
    keys: impl Input<P::System, Item = K>,
    parts: &Edges,
    less: &impl OpOn<P::System, (K, K), Output = bool>,
) -> Result<Edges> {
    let (local, ranks, mut keys) = (&cluster.local, &cluster.ranks, keys.into_view());
    let (len, targets) = (keys.len(), &parts.0);
    // The positions here that are not yet known to lie before a cut or after it.
    let mut doubts = Vec::from_iter(
        targets.iter().map(|&target| target.saturating_sub(parts.end() - len)..target.min(len)),
    );

    let mut random = Philox::new(0, 0);
    while let Some(picks) = pick(cluster, &doubts, &mut random) {
        let (cuts, positions): (Vec<usize>, Vec<usize>) = picks.into_iter().unzip();
        let picked = cluster
            .step(|| local.collect(gather(keys.by_ref(), &local.upload(&positions)?))?.to_vec())?;
        // SAFETY: `begin` has compared the ranks' types.
        let (samples, owners) =
            unsafe { ranks.gather(&Vec::from_iter(cuts.into_iter().zip(picked))) };
        let own = owners.piece(ranks.own);

        let before_here = cluster.step(|| {
            let samples = local.upload(&Vec::from_iter(samples.iter().map(|&(_, key)| key)))?;
            let mut counts = local.vector::<usize>(samples.len())?;
            let (earlier, later) = (..own.start, own.end..);
            let queries = samples.slice(earlier);
            local.lower_bound_by(
                keys.by_ref(),
                queries,
                counts.slice_mut(earlier),
                less.by_ref(),
            )?;
            let queries = samples.slice(later.clone());
            local.upper_bound_by(keys.by_ref(), queries, counts.slice_mut(later), less.by_ref())?;
            let mut counts = counts.to_vec()?;
            counts[own.clone()].copy_from_slice(&positions);
            Ok(counts)
        })?;
        for (at, before_anywhere) in ranks.sum(&before_here).into_iter().enumerate() {
            let (cut, _) = samples[at];
            if before_anywhere < targets[cut] {
                doubts[cut].start =
                    doubts[cut].start.max(before_here[at] + usize::from(own.contains(&at)));
            } else {
                doubts[cut].end = doubts[cut].end.min(before_here[at]);
            }
        }
    }

    let cuts = Vec::from_iter(doubts.iter().map(|doubt| doubt.start));
    let add_up = ranks.sum(&cuts) == *targets;
    cluster
        .step(|| if add_up && cuts.is_sorted() { Ok(Edges(cuts)) } else { Err(Error::BrokenOrder) })
}

/// This rank's samples, each a cut and a position. Nothing, once no rank has any doubt.
fn pick<P>(
    cluster: &Cluster<P>,
    doubts: &[Range<usize>],
    random: &mut Philox,
) -> Option<Vec<(usize, usize)>> {
    let own = Vec::from_iter(doubts.iter().map(Range::len));
    let (totals, through_own) = (cluster.ranks.sum(&own), cluster.ranks.sum_through_own(&own));
    let mut picks = Vec::new();
    for (cut, &total) in totals.iter().enumerate() {
        // Every rank draws the same spots in all the ranks' doubts laid end to end, one in each stratum.
        let (here, stratum) =
            (through_own[cut] - own[cut]..through_own[cut], total.div_ceil(SAMPLES_PER_ROUND));
        for start in (0..total).step_by(stratum.max(1)) {
            let spot = start + random.range_u64(0..stratum.min(total - start) as u64) as usize;
            if here.contains(&spot) {
                picks.push((cut, doubts[cut].start + spot - here.start));
            }
        }
    }
    totals.iter().any(|&total| total > 0).then_some(picks)
}
