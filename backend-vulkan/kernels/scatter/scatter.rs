// Carries out the moves in `Input`, each a tuple of (keep, index, value). Unless `Output` stores an item as
// one word, a place takes only the value of the first thread to set its bit at the address `CLAIMS`.

const THREADS: _ = 128;
const TILE: _ = THREADS;

fn main() {
    let (first, count) = extent_of(group(), LEN);
    if thread() < count {
        let (keep, index, value) = Input.read(first + thread() as u64);
        let bit = 1 << index as u32;
        if keep & (index >= OUTPUT_LEN) {
            note_fault(BAD_INDEX, index, OUTPUT_LEN);
            claim_fault();
        } else if keep
            && (IS_ONE_WORD || atomic_or(at(CLAIMS + index / 32 * 4, u32), bit) & bit == 0)
        {
            Output.write(index, value);
        }
    }
}
