// What every kernel has.

use language::atomics;
use language::exact;
use language::faults;
use language::floats;
use language::integers;
use language::wide;

fn bits(ty: _) -> _ {
    8 * size_of(ty)
}

// Among floats, a NaN loses to a number.
fn min<T>(a: T, b: T) -> T {
    if (b < a) | (is_float(a) && a != a) { b } else { a }
}

fn max<T>(a: T, b: T) -> T {
    if (b > a) | (is_float(a) && a != a) { b } else { a }
}

fn clamp<T>(x: T, lowest: T, highest: T) -> T {
    if x < lowest {
        lowest
    } else if x > highest {
        highest
    } else {
        x
    }
}

fn low_bits(count: _) -> _ {
    (1 << count) - 1
}

// Of a constant.
fn exponent_within(n: _) -> _ {
    if n < 2 { 0 } else { 1 + exponent_within(n / 2) }
}

// The largest power of two up to a constant, and at least 1.
fn power_within(n: _) -> _ {
    1 << exponent_within(n)
}

// What a value takes in registers or in shared memory.
fn room(ty: _) -> _ {
    4 * words_of(ty)
}

// The position of a tile's first item, and how many it has.
fn extent_of(tile: u32, len: u64) -> (u64, u32) {
    let first = tile as u64 * TILE;
    (first, min(len - first, TILE) as u32)
}
