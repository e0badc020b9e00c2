// Writes each item of `Input` to `Output`. It reads each once, which is what runs the body of a `for_each`.

use views::runs;

const THREADS: _ = 128;
const ITEMS: _ = if LONG_TILES {
    items_per_thread(32, Input.item(), 4 * (weight(Input) + weight(Output)))
} else {
    1
};
const RUN: _ = run_len(ITEMS, Input.item());
const RUNS: _ = ITEMS / RUN;

fn main() {
    let (first, count) = extent_of(group(), LEN);
    if moves_in_runs(Input, count) && is_aligned(Output) {
        write_runs(Output, first, read_runs(Input, first));
    } else {
        for k in 0..ITEMS {
            if leaf(k) < count {
                Output.write(first + leaf(k) as u64, Input.read(first + leaf(k) as u64));
            }
        }
    }
}
