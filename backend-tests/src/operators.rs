//! Operators mean the same everywhere.

#![allow(
    clippy::style,
    clippy::complexity,
    reason = "the cases spell out the forms that they test"
)]

use impel_core::Result;
use impel_core::ops::{BitAnd, BitOr, BitXor, Equal, Greater, Less};
use impel_core::placeholders::{_1, _2, _3, _4, _5, _6, _7, _8, val};
use impel_core::prelude::*;

use crate::support::{assert_same, transformed};

cases![
    named_operators_wrap,
    comparisons_use_one_order,
    placeholder_arithmetic,
    placeholder_logic,
    captured_values,
    captured_vectors,
    types_are_rusts,
    narrow_items_keep_their_signs,
    casts_saturate,
    floats_are_not_fused_or_flushed,
    logic_short_circuits,
    reads_are_snapshots,
    loops_and_jumps,
    matches,
    calls_are_generic,
    constants_and_tables,
];

/// Applies a binary operator to one pair, as the seed and the one item of a reduction.
fn combine<P: ExecutionPolicy, T: Element>(
    exec: &P,
    a: T,
    b: T,
    op: impl OpOn<P::System, (T, T), Output = T>,
) -> Result<T> {
    exec.reduce(constant(b, 1), a, op)
}

fn named_operators_wrap<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_eq!(combine(exec, i32::MAX, 1, Plus)?, i32::MIN);
    assert_eq!(combine(exec, 1u8, 2, Minus)?, 255);
    assert_eq!(combine(exec, u16::MAX, u16::MAX, Times)?, 1);
    assert_eq!(
        [
            combine(exec, 0b110u8, 0b011, BitAnd)?,
            combine(exec, 0b110, 0b011, BitOr)?,
            combine(exec, 0b110, 0b011, BitXor)?
        ],
        [0b010, 0b111, 0b101]
    );
    assert_eq!(combine(exec, (1u8, f32::NAN, 0i64), (1, -5.0, 9), Max)?, (1, -5.0, 9));
    Ok(())
}

fn comparisons_use_one_order<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    // A reduction takes a comparison only of `bool`s.
    assert_eq!(
        [
            combine(exec, false, true, Less)?,
            combine(exec, false, true, Greater)?,
            combine(exec, false, false, Equal)?
        ],
        [true, false, true]
    );

    let floats = [f32::NAN, -1.0, -0.0, 0.0, 2.0];
    let pairs = Vec::from_iter(
        floats.iter().flat_map(|&a| floats.map(|b| ((1u8, [a, b]), (1u8, [b, 0.0])))),
    );
    let found =
        transformed(exec, &pairs, op!(|(a, b)| [a < b, a <= b, a == b, a != b, a >= b, a > b]))?;
    assert_same(
        &found,
        &Vec::from_iter(pairs.iter().map(|(a, b)| [a < b, a <= b, a == b, a != b, a >= b, a > b])),
    );
    Ok(())
}

fn placeholder_arithmetic<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for k in [2.0, -0.5] {
        assert_eq!(transformed(exec, &[(4.0f32, 1.0f32)], _1 * val(k) + _2)?, [4.0 * k + 1.0]);
    }
    let mixed = (-_1 / 2 % _2 - (100i32 - _1)) ^ (!_2 << _3) | (_1 >> _3 & 1);
    assert_eq!(
        transformed(exec, &[(15i32, 4i32, 33u8)], mixed)?,
        [(-15 / 2 % 4 - 85) ^ (!4 << 1) | 1]
    );
    assert_eq!(combine(exec, 7u32, 3, _1 * 10 + _2)?, 73);
    let digits =
        ((((((_1 * 10 + _2) * 10 + _3) * 10 + _4) * 10 + _5) * 10 + _6) * 10 + _7) * 10 + _8;
    assert_eq!(
        transformed(exec, &[(1u32, 2u32, 3u32, 4u32, 5u32, 6u32, 7u32, 8u32)], digits)?,
        [12_345_678]
    );
    Ok(())
}

fn placeholder_logic<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let guarded =
        _1.ne(0).and((12i32 / _1).gt(2)).or(_1.le(-1).and(!_1.lt(-5)).and(_1.ge(-2).or(_1.eq(-5))));
    assert_eq!(
        transformed(exec, &[0i32, 3, 6, -2, -3, -5, -6], guarded)?,
        [false, true, false, true, false, true, false]
    );
    Ok(())
}

fn captured_values<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for (small, wide, pair) in [(1u8, 1u128 << 100, (2u16, 0.5f64)), (200, 7, (9, -1.0))] {
        let found =
            transformed(exec, &[3u8], op!(move |x| (x + small, wide + pair.0 as u128, pair.1)))?;
        assert_eq!(found, [(3 + small, wide + u128::from(pair.0), pair.1)]);
    }
    let borrowed = &(5u8, [6u8, 7]);
    assert_eq!(transformed(exec, &[1usize], op!(|i| borrowed.0 + borrowed.1[i]))?, [12]);
    Ok(())
}

#[device]
fn position(table: &[u32], wanted: u32) -> usize {
    for i in 0..table.len() {
        if table[i] == wanted {
            return i;
        }
    }
    table.len()
}

fn captured_vectors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let table = exec.upload(&[10u32, 20, 30, 40])?;
    let tail = table.slice(1..);
    assert_eq!(
        transformed(exec, &[20, 40, 10], op!(|x| (position(tail, x), table[0] + x)))?,
        [(0, 30), (2, 50), (3, 20)]
    );

    // In a view, a binary operator and an output at once, each with a table of its own.
    let (ranks, names, mut output) =
        (exec.upload(&[2u8, 0, 3, 1])?, &exec.upload(b"wxyz")?, exec.vector(4)?);
    let input = counting(0..4).map(op!(|i| table[i] as usize / 10 - 1));
    let best = op!(|a, b| if ranks[b] > ranks[a] { b } else { a });
    exec.inclusive_scan(input, output.map_output(op!(|i: usize| names[i])), best)?;
    assert_eq!(output.to_vec()?, b"wwyy");
    Ok(())
}

/// Each of these differs in C++ written with `auto`.
fn types_are_rusts<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let found = transformed(
        exec,
        &[(200u8, 1u64 << 40, 0.3f32, i32::MAX)],
        op!(|(byte, long, single, max)| {
            let mut total = 0;
            for _ in 0..3 {
                total += long + (1 << 35);
            }
            (
                byte.wrapping_mul(2).wrapping_add(1) / 2,
                total,
                single * 0.1,
                max.wrapping_add(1) > max,
                3_000_000_000 as u64,
                !byte >> 1,
            )
        }),
    )?;
    assert_eq!(found, [(72, 3 * ((1 << 40) + (1 << 35)), 0.3 * 0.1, false, 3_000_000_000, 27)]);
    Ok(())
}

/// On a GPU these arrive packed in wide words, and are worked on in wider registers.
fn narrow_items_keep_their_signs<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    macro_rules! check {
        ($($T:ty),+) => {$({
            #[device]
            fn mixed(x: $T) -> $T {
                (x.wrapping_neg() >> 1) ^ (x.wrapping_add(77) / 3) ^ (x.wrapping_mul(x) < x) as $T ^ (x.wrapping_neg() as i32 >> 9) as $T
            }
            let items = Vec::from_iter((0..1 << 16).map(|i: u32| (i * 257 + (i >> 8)) as $T).chain([<$T>::MIN; 4096]));
            assert_same(&transformed(exec, &items, op!(mixed))?, &Vec::from_iter(items.into_iter().map(mixed)));
        })+};
    }
    check!(i8, u8, i16, u16);
    Ok(())
}

fn casts_saturate<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let floats = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e9, -2.9, -3.0, 300.0];
    let found = transformed(exec, &floats, op!(|x| (x as i32, x as u8)))?;
    assert_eq!(
        found,
        [(0, 0), (i32::MAX, 255), (i32::MIN, 0), (i32::MAX, 255), (-2, 0), (-3, 0), (300, 255)]
    );

    let found = transformed(
        exec,
        &[-2i64, (1 << 53) + 1],
        op!(|x| (x as u8, x as u128, x as f64, (x < 0) as i8)),
    )?;
    assert_eq!(
        found,
        [(254, u128::MAX - 1, -2.0, 1), (1, (1 << 53) + 1, 9_007_199_254_740_992.0, 0)]
    );
    Ok(())
}

fn floats_are_not_fused_or_flushed<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (near_one, tiny) = (1.0 + 1.0 / 4096.0f32, f32::from_bits(8));
    let found = transformed(
        exec,
        &[(near_one, tiny)],
        op!(|(x, tiny)| (x * x - 1.0, x.mul_add(x, -1.0), tiny / 2.0)),
    )?;
    assert_eq!(found, [(1.0 / 2048.0, 1.0 / 2048.0 + 1.0 / 16_777_216.0, f32::from_bits(4))]);
    Ok(())
}

fn logic_short_circuits<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_eq!(
        transformed(exec, &[0, 3, 6, 4, 0], op!(|x: i32| x != 0 && 12 / x > 2))?,
        [false, true, false, true, false]
    );
    let keys = exec.upload(&[5, 5, 8, 8, 2])?;
    let starts =
        exec.collect(counting(0..5).map(op!(|i| (i == 0 || keys[i] != keys[i - 1]) as u8)))?;
    assert_eq!(starts.to_vec()?, [1, 0, 1, 0, 1]);
    Ok(())
}

#[device]
fn reassign(mut pair: (u32, [u32; 2])) -> [u32; 4] {
    let before = pair;
    let sum = pair.0 + {
        pair.0 = 10;
        pair.0
    };
    pair.1 = [pair.1[1], pair.1[0]];
    let late;
    if sum > 5 {
        late = pair.1[0]
    } else {
        late = before.0
    }
    [before.0, sum, late, pair.1[1]]
}

fn reads_are_snapshots<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_eq!(transformed(exec, &[(1, [2, 3])], op!(reassign))?, [[1, 11, 3, 2]]);
    Ok(())
}

#[device]
fn wander(seed: u8) -> (u32, u32) {
    let mut total = 0;
    'rows: for row in seed..=u8::MAX {
        let mut column = 0;
        while column < 5 {
            column += 1;
            if (row as u32 + column) % 7 < 1 {
                continue 'rows;
            } else if column == 2 {
                continue;
            } else if total > 900 {
                break 'rows;
            }
            total += column;
        }
    }
    let (mut x, mut steps) = (seed as u64, 0);
    let collatz = loop {
        if x == 0 {
            return (total, 0);
        } else if x == 1 {
            break steps;
        }
        x = if x & 1 == 0 { x / 2 } else { 3 * x + 1 };
        steps += 1;
    };
    (total, collatz)
}

fn loops_and_jumps<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let seeds = Vec::from_iter(0..=u8::MAX);
    assert_same(
        &transformed(exec, &seeds, op!(wander))?,
        &Vec::from_iter(seeds.into_iter().map(wander)),
    );
    Ok(())
}

#[device]
fn classify(pair: (i8, bool)) -> i32 {
    const SPECIAL: i8 = 42;
    match pair {
        (0, _) | (-1 | 1, true) => 100,
        (SPECIAL, _) => 200,
        (small @ 2..=9, flag) if flag => small as i32,
        (..-100, _) => return -1,
        (other, _) => -(other as i32),
    }
}

fn matches<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let pairs = Vec::from_iter((i8::MIN..=i8::MAX).flat_map(|x| [(x, false), (x, true)]));
    assert_same(
        &transformed(exec, &pairs, op!(classify))?,
        &Vec::from_iter(pairs.into_iter().map(classify)),
    );
    Ok(())
}

mod library {
    use impel_core::prelude::*;

    #[device]
    pub fn square<T: Num>(x: T) -> T {
        x * x
    }

    #[device]
    pub fn offset<const BY: u32>() -> u32 {
        BY
    }
}

fn calls_are_generic<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    use library::{offset, square as squared};
    let found = transformed(
        exec,
        &[(3u32, 1.5f64)],
        op!(|(n, x)| (squared(n) + offset::<1>() + offset::<20>(), library::square(x))),
    )?;
    assert_eq!(found, [(30, 2.25)]);
    Ok(())
}

fn constants_and_tables<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const TABLE: [(u8, i64); 3] = [(1, -10), (2, i64::MIN), (3, 30)];
    let found = transformed(
        exec,
        &[2usize, 1],
        op!(|i| (TABLE[i], i128::MIN + 1, std::f64::consts::PI, f32::NEG_INFINITY)),
    )?;
    assert_eq!(
        found,
        [2, 1].map(|i| (TABLE[i], i128::MIN + 1, std::f64::consts::PI, f32::NEG_INFINITY))
    );
    Ok(())
}
