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
// On an H100, 64 took 15% longer, and 128 took 47%.
const ROW_BYTES: _ = if LONG_TILES { 96 } else { 64 };
const MAX_ITEMS: _ = min(ROW_BYTES / room(T), 1024 / (1 + weight(KEY)));
const ITEMS: _ = max(min(SPARE_BYTES / (THREADS * STAGED_BYTES), MAX_ITEMS), 1);
const TILE: _ = THREADS * ITEMS;

// For each subgroup and bin: how many items it has seen, and later where in the tile they start.
static COUNTS: [u32; SUBGROUPS * BINS];
// For each bin: its size, and later its start in the tile. Then what turns that into its start in `To`.
static STARTS: [u32; BINS];
static SHIFTS: [Place; BINS];
static STAGED: [T; TILE];
static STAGED_DIGITS: [u32; TILE];

fn main() {
    let (first, count) = extent_of(group(), LEN);
    let items = if LONG_TILES && count == TILE {
        from_fn(ITEMS, |k| From.read(first + offset_of(0) as u64 + k * LANES))
    } else {
        from_fn(ITEMS, |k| From.read(first + min(offset_of(k), count - 1) as u64))
    };
    // Those past the end come last in the last bin, where they displace nothing.
    let digits =
        from_fn(ITEMS, |k| max(digit_of(items[k]), (offset_of(k) >= count) as u32 * (BINS - 1)));
    let counts_only = if KEY_IS_STEADY { ONLY_COUNTS } else { IS_COUNTING != 0 };
    start_bins(counts_only);

    if counts_only {
        for k in 0..ITEMS {
            atomic_add(COUNTS[subgroup() * BINS + digits[k]], 1);
        }
        total_bins(true);
    } else {
        // A digit shares a register with its rank.
        let ranked = from_fn(ITEMS, |k| rank(digits[k]) * BINS + digits[k]);
        total_bins(false);
        place_bins();
        for k in 0..ITEMS {
            let digit = ranked[k] % BINS;
            let offset = STARTS[digit] + COUNTS[subgroup() * BINS + digit] + ranked[k] / BINS;
            STAGED[offset] = items[k];
            if !KEY_IS_STEADY {
                STAGED_DIGITS[offset] = digit;
            }
        }
        barrier();
        write_staged(count);
    }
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

// How many earlier items of the subgroup have this digit.
fn rank(digit: u32) -> u32 {
    let mut peers = ballot(true) as Lanes;
    for bit in 0..8 {
        // The votes are inverted unless this lane has the bit set.
        let is_set = (digit >> bit) & 1;
        peers &= ballot(is_set == 1) as Lanes ^ (is_set as Lanes - 1);
    }
    let (slot, among_peers) =
        (subgroup() * BINS + digit, count_ones(peers & low_bits(lane() as Lanes)));
    let earlier = COUNTS[slot];
    subgroup_barrier(); // all the peers have read the count
    if among_peers == 0 {
        COUNTS[slot] = earlier + count_ones(peers);
    }
    subgroup_barrier(); // the next item's peers will read it
    earlier + among_peers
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
}

fn write_staged(count: u32) {
    for k in 0..ITEMS {
        let offset = k * THREADS + thread();
        let item = STAGED[offset];
        let place = (SHIFTS[if KEY_IS_STEADY { digit_of(item) } else { STAGED_DIGITS[offset] }]
            + offset as Place) as u64;
        // A fault elsewhere may have cut a key's loop short in one launch and not in the other.
        if (offset < count) & (place < LEN) {
            To.write(place, item);
        }
    }
}
