// Scans `Input` to `Output` by `OP`, from the item of `Seed` if `SEEDED`. With `ONLY_LAST` it is a reduction,
// which finishes only the last tile and writes only its last prefix.

use block::tile;

const Node: Type = Input.item();

const JOIN_IS_SAFE: _ = is_always_safe(OP);
// On an H100, 256 threads with half or all as many items each were within 2% of this.
const MAX_THREADS: _ = 128;
const MAX_WAITING_FAN: _ = 32;
const OWN_BYTES: _ = 0;
const ITEMS: _ = items_per_thread(256, Node, 2 * weight(OP) + weight(Input) + weight(Output));
const RUN: _ = run_len(ITEMS, Node);
const RUNS: _ = ITEMS / RUN;

fn join(a: Node, b: Node) -> Node {
    OP(a, b)
}

fn take_tile(tile: u32) {
    let (first, count) = extent_of(tile, LEN);
    let items = read_tile(Input, first, count);
    let runs = from_fn(RUNS, |run| total_run(items[run], run, count));
    let row = total_tile(tile, count == TILE, from_fn(RUNS, |run| runs[run][RUN - 1]), count / RUN);
    if finishes() {
        find_prefixes(tile, count == TILE, row, count / RUN, (SEEDED != 0, Seed.read(0)));
        let bounds =
            from_fn(RUNS, |run| bounds_of_run(runs[run], run, count, (SEEDED != 0) | (tile > 0)));
        if ONLY_LAST {
            write_last(bounds, count);
        } else {
            let prefixes = from_fn(RUNS, |run| {
                from_fn(RUN, |k| if EXCLUSIVE != 0 { bounds[run][k] } else { bounds[run][k + 1] })
            });
            write_tile(Output, first, count, prefixes);
        }
    }
}

fn write_last(bounds: [[Node; RUN + 1]; RUNS], count: u32) {
    let mut last = Node;
    for run in 0..RUNS {
        for k in 1..RUN + 1 {
            if k == real_in(run, count) {
                last = bounds[run][k];
            }
        }
    }
    if thread() == (count - 1) / RUN % THREADS {
        Output.write(0, last);
    }
}
