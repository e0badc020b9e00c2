// One pass of a radix sort, from `From` to `To`. A first launch only counts: it writes how many of each tile's
// items fall in each bin, bin by bin, at the address `PLACES`. The planner scans those, and a second launch
// moves the items. No workgroup waits for another.
//
// Items are ranked with ballots, as in Ashkiani, Davidson, Meyer and Owens's "GPU Multisplit".

use sort::digits;

const T: Type = From.item();
const Place: Type = if IS_LONG { u64 } else { u32 };
const Lanes: Type = if LANES <= 32 {
    u32
} else if LANES <= 64 {
    u64
} else {
    u128
};

// Otherwise two copies of the key's code could disagree. So one kernel must both count and move, and a digit
// is kept beside its item.
const KEY_IS_STEADY: _ = is_always_safe(KEY) && !may_give_nan(KEY);
const STAGED_BYTES: _ = room(T) + if KEY_IS_STEADY { 0 } else { 4 };
const MAX_SUBGROUPS: _ = if LONG_TILES { 256 / max(LANES, 32) } else { 2 };
const SUBGROUPS: _ = min(MAX_SUBGROUPS, power_within(SHARED_BYTES / 2 / (LANES * STAGED_BYTES)));
const THREADS: _ = SUBGROUPS * LANES;
const SPARE_BYTES: _ = SHARED_BYTES - BINS * (4 * SUBGROUPS + 4 + size_of(Place));
const ROW_BYTES: _ = if LONG_TILES { 152 } else { 64 };
// On an H100, a sort of `u32` took a third longer with 32 items.
const MAX_ITEMS: _ = min(min(ROW_BYTES / room(T), 28), 1024 / (1 + weight(KEY)));
const ITEMS: _ = max(min(SPARE_BYTES / (THREADS * STAGED_BYTES), MAX_ITEMS), 1);
const TILE: _ = THREADS * ITEMS;

// For each subgroup and bin: how many items it has, and later the slot in the tile for the next of them.
static COUNTS: [u32; SUBGROUPS * BINS];
// For each bin: its size, and later its start in the tile. Then what turns that into its start in `To`.
static STARTS: [u32; BINS];
static SHIFTS: [Place; BINS];
static STAGED: [T; TILE];
static STAGED_BINS: [u32; TILE];

fn main() {
    let (first, count) = extent_of(group(), LEN);
    if LONG_TILES && KEY_IS_STEADY && count == TILE {
        sweep(first, count, true);
    } else {
        sweep(first, count, false);
    }
}

// It counts before it ranks, so that an item can go to its slot at once, and no rank takes a register.
fn sweep(first: u64, count: u32, is_full: bool) {
    let items = if is_full || LONG_TILES && count == TILE {
        from_fn(ITEMS, |k| From.read(first + offset_of(0) as u64 + k * LANES))
    } else {
        from_fn(ITEMS, |k| From.read(first + min(offset_of(k), count - 1) as u64))
    };
    let bins = from_fn(ITEMS, |k| bin_of(items[k], DIGIT, is_full || offset_of(k) < count));
    let counts_only = if KEY_IS_STEADY { ONLY_COUNTS } else { IS_COUNTING != 0 };
    start_bins(counts_only);
    for k in 0..ITEMS {
        atomic_add(COUNTS[subgroup() * BINS + bins[k]], 1);
    }
    total_bins(counts_only);
    if !counts_only {
        place_bins();
        // The compiler cannot tell that this is the same digit, or it would keep each bin in a register.
        let digit = DIGIT + (TILES >> 32);
        for k in 0..ITEMS {
            let is_real = is_full || offset_of(k) < count;
            let bin = if KEY_IS_STEADY { bin_of(items[k], digit, is_real) } else { bins[k] };
            let slot = take_slot(bin);
            STAGED[slot] = items[k];
            if !KEY_IS_STEADY {
                STAGED_BINS[slot] = bin;
            }
        }
        barrier();
        write_staged(count, is_full);
    }
}

// Those past the end come last in the last bin, where they displace nothing.
fn bin_of(item: T, digit: u64, is_real: bool) -> u32 {
    digit_of(item, digit) | !is_real as u32 * (BINS - 1)
}

fn place_of(bin: u32) -> u64 {
    PLACES + (bin as u64 * TILES + group() as u64) * size_of(Place)
}

fn start_bins(counts_only: bool) {
    let mut bin = thread();
    while bin < BINS {
        for k in 0..SUBGROUPS {
            COUNTS[k * BINS + bin] = 0;
        }
        if !counts_only {
            SHIFTS[bin] = at(place_of(bin), Place);
        }
        bin += THREADS;
    }
    barrier();
}

// A subgroup has a stretch of the tile to itself.
fn offset_of(k: _) -> u32 {
    (subgroup() * ITEMS + k) * LANES + lane()
}

// The subgroup's items of one bin take its next slots, in the order of their lanes.
fn take_slot(bin: u32) -> u32 {
    let mut peers = ballot(true) as Lanes;
    for bit in 0..8 {
        let is_set = bin & (1 << bit) != 0;
        let votes = ballot(is_set) as Lanes;
        peers &= if is_set { votes } else { !votes };
    }
    let among_peers = count_ones(peers & low_bits(lane() as Lanes));
    let next = COUNTS[subgroup() * BINS + bin];
    subgroup_barrier(); // all the peers have read it
    if among_peers == 0 {
        COUNTS[subgroup() * BINS + bin] = next + count_ones(peers);
    }
    subgroup_barrier(); // the next item's peers will read it
    next + among_peers
}

fn total_bins(counts_only: bool) {
    barrier();
    let mut bin = thread();
    while bin < BINS {
        let mut size: u32 = 0;
        for k in 0..SUBGROUPS {
            let own = COUNTS[k * BINS + bin];
            if !counts_only {
                COUNTS[k * BINS + bin] = size;
            }
            size += own;
        }
        if counts_only {
            at(place_of(bin), Place) = size as Place;
        } else {
            STARTS[bin] = size;
        }
        bin += THREADS;
    }
}

// Each lane of the first subgroup takes some adjacent bins.
fn place_bins() {
    barrier();
    if subgroup() == 0 {
        let (first, mut k, mut start) = (lane() * (BINS / LANES), 0 as u32, 0 as u32);
        while k < BINS / LANES {
            (k, start) = (k + 1, start + STARTS[first + k]);
        }
        (k, start) = (0, sum_of_earlier_lanes(start));
        while k < BINS / LANES {
            let size = STARTS[first + k];
            STARTS[first + k] = start;
            SHIFTS[first + k] -= start as Place;
            (k, start) = (k + 1, start + size);
        }
    }
    barrier();
    let mut bin = thread();
    while bin < BINS {
        for k in 0..SUBGROUPS {
            COUNTS[k * BINS + bin] += STARTS[bin];
        }
        bin += THREADS;
    }
    barrier();
}

fn write_staged(count: u32, is_full: bool) {
    for k in 0..ITEMS {
        let offset = k * THREADS + thread();
        let item = STAGED[offset];
        let bin = if KEY_IS_STEADY { digit_of(item, DIGIT) } else { STAGED_BINS[offset] };
        let place = (SHIFTS[bin] + offset as Place) as u64;
        // A fault elsewhere may have cut a key's loop short in one launch and not in the other.
        if is_full || (offset < count) & (place < LEN) {
            To.write(place, item);
        }
    }
}
