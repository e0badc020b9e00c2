// Writes the items of `Input` that are tagged true to `Yes` and the others to `No`, as far as each has room,
// and the number of the first to the address `TOTAL`.

use block::tile;

const T: Type = Input.item().1;
const Node: Type = if IS_LONG { u64 } else { u32 };

const JOIN_IS_SAFE: _ = true;
// On an H100, a fan of 32 took 6% longer.
const MAX_THREADS: _ = 256;
const MAX_WAITING_FAN: _ = 256;
const OWN_BYTES: _ = ITEMS * room(T);
const ITEMS: _ = items_per_thread(128, T, 2 + weight(Input));
const RUN: _ = run_len(ITEMS, T);
const RUNS: _ = ITEMS / RUN;

// The tile in its new order, so that neighbouring threads write neighbouring places.
static STAGED: [T; TILE];
// How many the earlier tiles keep.
static EARLIER: [Node; 1];

fn join(a: Node, b: Node) -> Node {
    a + b
}

fn untag(tagged: [[(bool, T); RUN]; RUNS], count: u32) -> (u32, [[T; RUN]; RUNS]) {
    let flags = from_fn(RUNS, |run| from_fn(RUN, |k| tagged[run][k].0));
    (mask_of(flags, count), from_fn(RUNS, |run| from_fn(RUN, |k| tagged[run][k].1)))
}

fn take_tile(tile: u32) {
    let (first, count) = extent_of(tile, LEN);
    let (kept, items) = if moves_in_runs(Input, count) {
        untag(read_runs(Input, first), TILE)
    } else {
        untag(read_items(Input, first, count), count)
    };
    let totals = from_fn(RUNS, |run| ones(part_of(kept, run, 0, RUN)) as Node);
    let row = total_tile(tile, count == TILE, totals, LEAF_COUNT);
    if finishes() {
        // Arrange the tile first, which gives the earlier ones time to publish.
        let own = ROWS[THREADS - 1] as u32;
        spread_prefix((true, 0 as Node), row, LEAF_COUNT);
        for run in 0..RUNS {
            stage(items[run], run, kept, own);
        }

        let found = look_back(tile, tile, (true, 0 as Node));
        if thread() == 0 {
            EARLIER[0] = found.1;
        }
        barrier();
        let earlier = EARLIER[0] as u64;
        write_staged(Yes, YES_LEN, earlier, 0, own);
        write_staged(No, NO_LEN, first - earlier, own, count);
        if (thread() == 0) & (first + count as u64 == LEN) {
            at(TOTAL, u64) = earlier + own as u64;
        }
    }
}

// The items that are kept come first, and after all `own` of those the others.
fn stage(items: [T; RUN], run: _, kept: u32, own: u32) {
    let before_run = if run == 0 && thread() == 0 { 0 } else { prefix_before(leaf(run)) as u32 };
    for k in 0..RUN {
        let is_kept = part_of(kept, run, k, 1) == 1;
        let rank = before_run + ones(part_of(kept, run, 0, k));
        if keeps_items(No) || is_kept {
            STAGED[if is_kept { rank } else { own + leaf(run) * RUN + k - rank }] = items[k];
        }
    }
}

fn write_staged(sink: _, sink_len: u64, place: u64, start: u32, end: u32) {
    if keeps_items(sink) {
        let fitting = min((end - start) as u64, sink_len.saturating_sub(place)) as u32;
        let mut offset = thread();
        while offset < fitting {
            sink.write(place + offset as u64, STAGED[start + offset]);
            offset += THREADS;
        }
    }
}
