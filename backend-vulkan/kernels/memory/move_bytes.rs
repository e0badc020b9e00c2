// Copies `LEN` bytes from the address `FROM` to `TO`, or zeroes them if `FROM` is null. A driver's own copy
// was seen to be several times slower. Each thread fills one aligned word of 16 bytes.

const THREADS: _ = 128;
const TILE: _ = 16 * THREADS;

fn move_one(ty: _, to: u64) {
    at(to, ty) = if FROM == 0 { 0 } else { at(to - TO + FROM, ty) };
}

fn main() {
    let start = (TO & !15) + group() as u64 * TILE + 16 * thread() as u64;
    let (mut to, end) = (max(start, TO), min(start + 16, TO + LEN));
    if (to + 16 == end) & ((FROM == 0) | ((FROM ^ TO) & 15 == 0)) {
        move_one(u128, to);
    } else {
        while to < end {
            move_one(u8, to);
            to += 1;
        }
    }
}
