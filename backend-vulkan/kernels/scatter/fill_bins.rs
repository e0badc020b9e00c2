// Adds each word of the address `BY_KEY` to the word of `BY_BIN` that its item of `Bins` names, if that is
// below `PLACES`.

const THREADS: _ = 128;
const TILE: _ = THREADS;

fn main() {
    let (first, count) = extent_of(group(), LEN);
    if thread() < count {
        let key = first + thread() as u64;
        let bin = Bins.read(key);
        if bin < PLACES {
            atomic_add(at(BY_BIN + 4 * bin, u32), at(BY_KEY + 4 * key, u32));
        }
    }
}
