// For each run of `Values` that a flag of `Heads` starts, writes its first of `Keys` and its total by `OP`, as
// far as the outputs have room. The number of runs goes to the address `TOTAL`.

use block::tile;

const T: Type = Values.item();
const Count: Type = if IS_LONG { u64 } else { u32 };
// Of some adjacent items: how many start a run, and the total of their last run.
const Node: Type = (Count, T);

const JOIN_IS_SAFE: _ = is_always_safe(OP);
const MAX_THREADS: _ = 256;
const OWN_BYTES: _ = 0;
const WORK: _ = 2 * weight(OP)
    + weight(Heads)
    + weight(Values)
    + weight(Keys)
    + weight(OutKeys)
    + weight(OutValues);
const ITEMS: _ = items_per_thread(128, (Keys.item(), T), WORK);
const RUN: _ = run_len(ITEMS, T);
const RUNS: _ = ITEMS / RUN;

fn join(a: Node, b: Node) -> Node {
    (a.0 + b.0, if b.0 > 0 { b.1 } else { OP(a.1, b.1) })
}

// A node holds the total of the last run that it counts.
fn write_total(through: Node) {
    if through.0 as u64 - 1 < OUT_VALUES_LEN {
        OutValues.write(through.0 as u64 - 1, through.1);
    }
}

fn take_tile(tile: u32) {
    let (first, count) = extent_of(tile, LEN);
    let (heads, values) = (read_tile(Heads, first, count), read_tile(Values, first, count));
    let runs = from_fn(RUNS, |run| {
        total_run(from_fn(RUN, |k| (heads[run][k] as Count, values[run][k])), run, count)
    });
    let row = total_tile(tile, count == TILE, from_fn(RUNS, |run| runs[run][RUN - 1]), count / RUN);
    if finishes() {
        // The first item is a head, so nothing of this seed reaches a total.
        find_prefixes(tile, count == TILE, row, count / RUN, (true, Node));
        let (keys, mut last) = (read_tile(Keys, first, count), Node);
        for run in 0..RUNS {
            let bounds = bounds_of_run(runs[run], run, count, true);
            for k in 0..RUN {
                if heads[run][k] & (k < real_in(run, count)) {
                    write_total(bounds[k]);
                    if (bounds[k].0 as u64) < OUT_KEYS_LEN {
                        OutKeys.write(bounds[k].0 as u64, keys[run][k]);
                    }
                }
                if k + 1 == real_in(run, count) {
                    last = bounds[k + 1];
                }
            }
        }
        if (thread() == (count - 1) / RUN % THREADS) & (first + count as u64 == LEN) {
            write_total(last);
            at(TOTAL, u64) = last.0 as u64;
        }
    }
}
