// Adds 1 to the word of the address `TALLIES` that each of `Keys` names, if it is below `PLACES`.
// With `IS_FEW`, a workgroup first counts in shared memory, in several copies so that its threads seldom collide.

use views::runs;

// On an H100, 512 threads took 24% longer, and 256 took 78%.
const THREADS: _ = if LONG_TILES { min(MAX_GROUP, 1024) } else { 32 };
const ITEMS: _ = items_per_thread(256, Keys.item(), 4 + weight(Keys));
const RUN: _ = run_len(ITEMS, Keys.item());
const RUNS: _ = ITEMS / RUN;

// It is at least the planner's `MAX_FEW_PLACES`.
const SLOTS: _ = min(power_within(SHARED_BYTES / 4), 8192);
static COUNTS: [u32; SLOTS];

fn main() {
    let copies_log2 = if LONG_TILES { min(highest_one(SLOTS / PLACES as u32), 5) } else { 0 };
    if IS_FEW {
        let mut slot = thread();
        while slot < (PLACES as u32) << copies_log2 {
            COUNTS[slot] = 0;
            slot += THREADS;
        }
        barrier();
    }

    let mut tile = group() * TILES_EACH as u32;
    while (tile < (group() + 1) * TILES_EACH as u32) & (tile as u64 * TILE < LEN) {
        count_tile(tile, copies_log2);
        tile += 1;
    }

    if IS_FEW {
        barrier();
        let mut place = thread();
        while place < PLACES as u32 {
            add_copies(place, copies_log2);
            place += THREADS;
        }
    }
}

fn slot_of(place: u32, copy: u32, copies_log2: u32) -> u32 {
    (place << copies_log2) | (copy & low_bits(copies_log2))
}

fn count_tile(tile: u32, copies_log2: u32) {
    let (first, count) = extent_of(tile, LEN);
    if moves_in_runs(Keys, count) {
        count_keys(read_runs(Keys, first), TILE, copies_log2);
    } else {
        count_keys(read_items(Keys, first, count), count, copies_log2);
    }
}

fn count_keys(keys: [[_; RUN]; RUNS], count: u32, copies_log2: u32) {
    for run in 0..RUNS {
        for k in 0..RUN {
            let key = keys[run][k] as u64;
            if (count == TILE || k < real_in(run, count)) & (key < PLACES) {
                if IS_FEW {
                    atomic_add(COUNTS[slot_of(key as u32, thread(), copies_log2)], 1);
                } else {
                    atomic_add(at(TALLIES + 4 * key, u32), 1);
                }
            }
        }
    }
}

fn add_copies(place: u32, copies_log2: u32) {
    let (mut sum, mut copy) = (0 as u32, 0 as u32);
    while copy < 1 << copies_log2 {
        // Each thread starts at another copy, and so in another bank.
        sum += COUNTS[slot_of(place, copy + thread(), copies_log2)];
        copy += 1;
    }
    if sum > 0 {
        atomic_add(at(TALLIES + 4 * place as u64, u32), sum);
    }
}
