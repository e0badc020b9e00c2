// For each run of `Values` that a flag of `Heads` starts, writes its first of `Keys` and its total by `OP`, as
// far as the outputs have room. The number of runs goes to the address `TOTAL`.

use block::tile;

const T: Type = Values.item();
const Count: Type = if IS_LONG { u64 } else { u32 };
// Of some adjacent items: how many start a run, and the total of their last run.
const Node: Type = (Count, T);

const JOIN_IS_SAFE: _ = is_always_safe(OP);
// On an H100, half the threads or half the items took 14 to 21% longer.
const MAX_THREADS: _ = 256;
const MAX_WAITING_FAN: _ = 256;
const OWN_BYTES: _ = 0;
const WORK: _ = 2 * weight(OP) + weight(Heads) + weight(Values) + weight(OutValues);
const ITEMS: _ = min(items_per_thread(256, (Keys.item(), T), WORK), 32);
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

// Going up a run leaves these counts beside its totals. Finding them again spares a register for each item.
fn with_counts(nodes: [Node; RUN], run: _, heads: u32) -> [Node; RUN] {
    from_fn(RUN, |k| {
        let block = (k + 1) & -(k + 1);
        (ones(part_of(heads, run, k + 1 - block, block)) as Count, nodes[k].1)
    })
}

fn take_tile(tile: u32) {
    let (first, count) = extent_of(tile, LEN);
    let (heads, values) = if moves_in_runs(Heads, count) && is_aligned(Values) {
        (mask_of(read_runs(Heads, first), TILE), read_runs(Values, first))
    } else {
        (mask_of(read_items(Heads, first, count), count), read_items(Values, first, count))
    };
    let runs = from_fn(RUNS, |run| {
        let nodes = from_fn(RUN, |k| (part_of(heads, run, k, 1) as Count, values[run][k]));
        with_counts(total_run(nodes, run, count), run, heads)
    });
    let totals = from_fn(RUNS, |run| runs[run][RUN - 1]);
    let row = total_tile(tile, count == TILE, totals, count / RUN);
    if finishes() {
        // The first item is a head, so nothing of this seed reaches a total.
        find_prefixes(tile, count == TILE, row, count / RUN, (true, Node));
        let is_last = first + count as u64 == LEN;
        for run in 0..RUNS {
            let real = real_in(run, count);
            let ends_input = is_last & (real > 0) & (real <= RUN);
            write_totals(
                bounds_of_run(runs[run], run, count, true),
                part_of(heads, run, 0, RUN),
                ends_input,
                real,
            );
        }
        write_keys(first, heads);
    }
}

// A run ends before each head, and with the input.
fn write_totals(bounds: [Node; RUN + 1], heads: u32, ends_input: bool, real: i32) {
    let ends = heads | ((ends_input as u32) << real);
    for k in 0..RUN + 1 {
        if (ends >> k) & 1 == 1 {
            write_total(bounds[k]);
        }
    }
    if ends_input {
        at(TOTAL, u64) = bounds[0].0 as u64 + ones(heads) as u64;
    }
}

// Heads are mostly few, so only their keys are read again.
fn write_keys(first: u64, heads: u32) {
    let mut left = heads * keeps_items(OutKeys) as u32;
    while left != 0 {
        let (run, k) = (highest_one(left) / RUN, highest_one(left) % RUN);
        left ^= 1 << highest_one(left);
        let place = prefix_before(leaf(run)).0 as u64 + ones(left >> (run * RUN)) as u64;
        if place < OUT_KEYS_LEN {
            OutKeys.write(place, Keys.read(first + (leaf(run) * RUN + k) as u64));
        }
    }
}
