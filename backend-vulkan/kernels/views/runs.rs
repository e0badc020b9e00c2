// Moves a tile between views and registers. Each thread has `RUNS` runs of `RUN` adjacent items, and
// neighbouring threads have neighbouring runs, so that memory is read in whole lines of 16-byte words.

const TILE: _ = THREADS * RUNS * RUN;

// As many as fill `bytes` of registers, but fewer of a heavy operator, since each item has a copy of its code.
fn items_per_thread(bytes: _, ty: _, work: _) -> _ {
    let (bytes, budget) = if LONG_TILES { (bytes, 2048) } else { (32, 96) };
    power_within(min(bytes / room(ty), budget / max(work, 1)))
}

fn run_len(items: _, ty: _) -> _ {
    min(items, power_within(16 / size_of(ty)))
}

// The number of one of this thread's runs within the tile.
fn leaf(run: _) -> u32 {
    run * THREADS + thread()
}

// How many of its items exist. It may be negative, or more than it has.
fn real_in(run: _, count: u32) -> i32 {
    (count - leaf(run) * RUN) as i32
}

fn moves_in_runs(view: _, count: u32) -> bool {
    LONG_TILES && RUN > 1 && (count == TILE) & is_aligned(view)
}

fn read_runs(view: _, first: u64) -> [[_; RUN]; RUNS] {
    from_fn(RUNS, |run| view.read_run(first + (leaf(run) * RUN) as u64, RUN))
}

fn write_runs(view: _, first: u64, runs: [[_; RUN]; RUNS]) {
    for run in 0..RUNS {
        view.write_run(first + (leaf(run) * RUN) as u64, runs[run]);
    }
}

// The last item stands in for those past the end.
fn read_items(view: _, first: u64, count: u32) -> [[_; RUN]; RUNS] {
    from_fn(RUNS, |run| {
        from_fn(RUN, |k| view.read(first + min(leaf(run) * RUN + k, count - 1) as u64))
    })
}

fn read_tile(view: _, first: u64, count: u32) -> [[_; RUN]; RUNS] {
    if moves_in_runs(view, count) { read_runs(view, first) } else { read_items(view, first, count) }
}

// A thread's flags as the bits of one register, so it may have no more than 32 items. Those past the end are clear.
fn mask_of(flags: [[bool; RUN]; RUNS], count: u32) -> u32 {
    let mut mask: u32 = 0;
    for run in 0..RUNS {
        for k in 0..RUN {
            let is_real = count == TILE || k < real_in(run, count);
            mask |= ((flags[run][k] & is_real) as u32) << (run * RUN + k);
        }
    }
    mask
}

// The bits of such a mask for `len` items of a run, from `start` on.
fn part_of(mask: u32, run: _, start: _, len: _) -> u32 {
    (mask >> (run * RUN + start)) & low_bits(len)
}

fn write_tile(view: _, first: u64, count: u32, runs: [[_; RUN]; RUNS]) {
    if moves_in_runs(view, count) {
        write_runs(view, first, runs);
    } else {
        for run in 0..RUNS {
            for k in 0..RUN {
                if k < real_in(run, count) {
                    view.write(first + (leaf(run) * RUN + k) as u64, runs[run][k]);
                }
            }
        }
    }
}
