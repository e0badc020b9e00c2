// Writes the items of `Input` that are tagged true to `Yes` and the others to `No`, as far as each has room,
// and the number of the first to the address `TOTAL`.

use block::tile;

const T: Type = Input.item().1;
const Node: Type = if IS_LONG { u64 } else { u32 };

const JOIN_IS_SAFE: _ = true;
const MAX_THREADS: _ = 256;
const OWN_BYTES: _ = ITEMS * room(T);
const ITEMS: _ = items_per_thread(128, T, 2 + weight(Input));
const RUN: _ = run_len(ITEMS, T);
const RUNS: _ = ITEMS / RUN;

// The tile in its new order, so that neighbouring threads write neighbouring places.
static STAGED: [T; TILE];

fn join(a: Node, b: Node) -> Node {
    a + b
}

// A bit for each item of the run that is kept.
fn kept_in(items: [(bool, T); RUN], real: i32) -> u32 {
    let mut kept: u32 = 0;
    for k in 0..RUN {
        kept |= (items[k].0 as u32) << k;
    }
    kept & low_bits(clamp(real, 0, RUN) as u32)
}

fn take_tile(tile: u32) {
    let (first, count) = extent_of(tile, LEN);
    let items = read_tile(Input, first, count);
    let kept = from_fn(RUNS, |run| kept_in(items[run], real_in(run, count)));
    let row =
        total_tile(tile, count == TILE, from_fn(RUNS, |run| ones(kept[run]) as Node), LEAF_COUNT);
    if finishes() {
        find_prefixes(tile, count == TILE, row, LEAF_COUNT, (true, 0 as Node));
        let (earlier, own) = (prefix_before(0), ROWS[THREADS - 1] as u32);

        for run in 0..RUNS {
            let before_run = (prefix_before(leaf(run)) - earlier) as u32;
            for k in 0..RUN {
                let is_kept = (kept[run] >> k) & 1 == 1;
                let rank = before_run + ones(kept[run] & low_bits(k));
                if keeps_items(No) || is_kept {
                    STAGED[if is_kept { rank } else { own + leaf(run) * RUN + k - rank }] =
                        items[run][k].1;
                }
            }
        }
        barrier();

        write_staged(Yes, YES_LEN, earlier as u64, 0, own);
        write_staged(No, NO_LEN, first - earlier as u64, own, count);
        if (thread() == 0) & (first + count as u64 == LEN) {
            at(TOTAL, u64) = earlier as u64 + own as u64;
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
