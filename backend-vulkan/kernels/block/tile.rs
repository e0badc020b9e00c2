// The combining order within a tile. Items stay in registers, and only the total of each run, a leaf, goes to
// shared memory. Each thread then takes a row of adjacent leaves, and above the rows comes one tree.
// Nothing here depends on the size of a subgroup.
//
// The kernel defines `take_tile`, `MAX_THREADS`, `MAX_WAITING_FAN`, and the `OWN_BYTES` of shared memory that
// it adds for a thread.

use block::look_back;
use views::runs;

const FITTING: _ = power_within((SHARED_BYTES - 64) / (room(Node) * (RUNS + 3) + OWN_BYTES));
const THREADS: _ = clamp(FITTING, 2, if LONG_TILES { MAX_THREADS } else { 16 });
const LEAF_COUNT: _ = THREADS * RUNS;

// Each leaf's total, and later the prefix before it. One more holds the prefix after a full tile.
static LEAVES: [Node; slot(LEAF_COUNT) + 1];
static ROWS: [Node; THREADS];
static TICKET: [u32; 1];

// The gaps put the threads' rows in different banks.
fn slot(number: _) -> _ {
    number + number / 32
}

// Without `WAITS`, step 1 publishes the tiles' totals, each later step a level above, and then step 0 finishes.
fn main() {
    if WAITS {
        // Tiles are taken in the order that workgroups start, so none waits for one that has yet to.
        if thread() == 0 {
            TICKET[0] = atomic_add(at(TABLE, u32), 1);
        }
        barrier();
        take_tile(TICKET[0]);
    } else if STEP <= 1 {
        take_tile(group());
    } else {
        total_entries(STEP as u32 - 1, group());
    }
}

fn finishes() -> bool {
    WAITS || STEP == 0
}

// Goes up from the totals of this thread's runs. It gives the thread's row, for `find_prefixes`.
fn total_tile(tile: u32, is_full: bool, totals: [Node; RUNS], real: u32) -> [Node; RUNS] {
    for run in 0..RUNS {
        LEAVES[slot(leaf(run))] = totals[run];
    }
    barrier();
    let start = thread() * RUNS;
    let row = sweep_up(from_fn(RUNS, |k| LEAVES[slot(start + k)]), (real - start) as i32);
    ROWS[thread()] = row[RUNS - 1];
    sweep_up_together(ROWS, real / RUNS);
    if is_full & (WAITS || STEP == 1) {
        publish_tile(tile, ROWS[THREADS - 1]);
    }
    row
}

// Comes back down, after which `prefix_before` holds for each real leaf and the one after the last.
fn find_prefixes(tile: u32, is_full: bool, row: [Node; RUNS], real: u32, seed: Prefix) {
    let bound = look_back(tile, tile + is_full as u32, seed);
    if thread() < 2 {
        LEAVES[slot(thread() * LEAF_COUNT)] = bound.1;
    }
    barrier();
    spread_prefix((seed.0 | (tile > 0), LEAVES[0]), row, real);
}

// The part of that which needs no other tile. It leaves the prefixes of the first leaf and of the tile's end alone.
fn spread_prefix(before_tile: Prefix, row: [Node; RUNS], real: u32) {
    let start = thread() * RUNS;
    let before = fold_blocks(ROWS, before_tile, if start <= real { thread() } else { 0 });
    let prefixes = sweep_down(row, before, (real - start) as i32);
    if start > 0 {
        LEAVES[slot(start)] = before.1;
    }
    for k in 1..RUNS {
        LEAVES[slot(start + k)] = prefixes[k - 1];
    }
    barrier();
}

fn prefix_before(number: u32) -> Node {
    LEAVES[slot(number)]
}

// Goes up one of this thread's runs.
fn total_run(nodes: [Node; RUN], run: _, count: u32) -> [Node; RUN] {
    sweep_up(nodes, real_in(run, count))
}

// The prefix before each item of a run that has been totalled, and after the last.
fn bounds_of_run(nodes: [Node; RUN], run: _, count: u32, has_prefix: bool) -> [Node; RUN + 1] {
    let before = (run > 0 || has_prefix | (thread() > 0), prefix_before(leaf(run)));
    let within = sweep_down(nodes, before, real_in(run, count));
    from_fn(RUN + 1, |k| {
        if k == 0 {
            before.1
        } else if k < RUN {
            within[k - 1]
        } else {
            prefix_before(leaf(run) + 1)
        }
    })
}
