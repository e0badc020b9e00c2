// The combining order above the tiles.
//
// Entry i of level k of `TABLE` is the total of the tiles from i * FAN^k to (i + 1) * FAN^k. A tile's prefix
// is made of fewer than `FAN` entries of each level, so its grouping does not depend on timing.
//
// With `WAITS`, one launch does it all, as in Merrill and Garland's decoupled look-back: a tile publishes each
// entry that it completes, and waits for those that it needs. Without, earlier launches fill the table.

use block::tree;

const FAN: _ = if WAITS { min(THREADS, MAX_WAITING_FAN) } else { THREADS };
// With `WAITS` the table starts zeroed, and each word of an entry has a flag beside it. The two are stored
// together, so a reader needs no fence to trust them.
const ENTRY_BYTES: _ = room(Node) * if WAITS { 2 } else { 1 };

static WINDOW: [Node; FAN];

// The table has twice as many entries as there are tiles, after 8 bytes for the ticket.
fn entry(level: u32, index: u32) -> u64 {
    TABLE + 8 + ENTRY_BYTES * (2 * (TILES - (TILES >> level)) + index as u64)
}

fn publish(level: u32, index: u32, total: Node) {
    let address = entry(level, index);
    if WAITS {
        for k in 0..words_of(Node) {
            atomic_store(at(address + 8 * k, u64), words(total)[k] as u64 | 1 << 32);
        }
    } else {
        words_at(address, Node) = total;
    }
}

fn fetch(address: u64) -> Node {
    if WAITS {
        let mut seen = [u64; words_of(Node)];
        loop {
            let mut is_ready = true;
            for k in 0..len(seen) {
                seen[k] = atomic_load(at(address + 8 * k, u64));
                is_ready &= seen[k] >> 32 != 0;
            }
            if is_ready {
                break;
            }
        }
        transmute(from_fn(len(seen), |k| seen[k] as u32), Node)
    } else {
        words_at(address, Node)
    }
}

fn fill_window(level: u32, first: u32, count: u32) {
    barrier(); // the last window may still be in use
    if thread() < count {
        WINDOW[thread()] = fetch(entry(level, first + thread()));
    }
    sweep_up_together(WINDOW, count);
}

// Publishes an entry above the lowest level.
fn total_entries(level: u32, index: u32) {
    fill_window(level - 1, index * FAN, FAN);
    if thread() == 0 {
        publish(level, index, WINDOW[FAN - 1]);
    }
}

fn publish_tile(tile: u32, total: Node) {
    if thread() == 0 {
        publish(0, tile, total);
    }
    if WAITS {
        let (mut level, mut index) = (0 as u32, tile);
        while index % FAN == FAN - 1 {
            (level, index) = (level + 1, index / FAN);
            total_entries(level, index);
        }
    }
}

// Gives thread 0 the prefix before `tile`, and thread 1 that before `next`, which is the same or one more.
fn look_back(tile: u32, next: u32, seed: Prefix) -> Prefix {
    let digit_bits = exponent_within(FAN);
    let (mut prefix, mut level) = (seed, (width(next) + digit_bits - 1) / digit_bits);
    while level > 0 {
        level -= 1;
        let (index, next_index) = (tile >> (level * digit_bits), next >> (level * digit_bits));
        fill_window(level, index - index % FAN, max(index % FAN, next_index % FAN));
        if thread() < 2 {
            prefix =
                fold_blocks(WINDOW, prefix, (if thread() == 0 { index } else { next_index }) % FAN);
        }
    }
    prefix
}
