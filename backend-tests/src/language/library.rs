//! The standard library's arrays, slices, options, characters and `Wrapping`.

use std::array;
use std::cmp::Ordering;
use std::num::Wrapping;

use impel_core::Result;
use impel_core::prelude::*;

use super::{check, digits, float, note, seeds};
use crate::support::{assert_holds, random};

cases![arrays, slices, constants, searches, options, results, orderings, characters, wrapping];

fn arrays<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([[u64; 2]; 20], [u16; 3], u64) {
        let mut trail = seed;
        let table = array::from_fn(|row| {
            std::array::from_fn(|column| {
                note(&mut trail, (row * column) as u64);
                trail
            })
        });
        (table, array::from_fn::<_, 3, _>(|at| digits(seed)[at]).map(u16::from), trail)
    }
    agree!(exec, run)
}

fn slices<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([bool; 12], [u8; 4]) {
        let bytes = digits(seed).map(|digit| digit / 2);
        let (a, b) = (&bytes[..seed as usize % 4], &bytes[4..][..seed as usize / 4 % 4]);
        let floats = digits(seed).map(float);
        let verdicts = [
            a == b,
            a != b,
            a < b,
            a <= b,
            a > b,
            a.len() > 1 && a[1..] >= b[..],
            a == [0, 1],
            [1] == b,
            floats[..2] <= floats[2..5],
            a.contains(&1),
            floats.contains(&f32::NAN) | floats.contains(&0.0),
            a.first() == b.last(),
        ];
        let items = [a.first(), a.last(), b.get(seed as usize % 5), bytes.get(usize::MAX)];
        (verdicts, items.map(|item| item.copied().unwrap_or(9)))
    }
    agree!(exec, run)
}

fn constants<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const WORDS: [&[u8]; 3] = [b"ab", b"", b"cab"];
    const NONE: &[(u8, u32)] = &[];
    const LIMITS: (std::ops::Range<u8>, &u8, std::result::Result<u8, ()>) = (1..3, &2, Err(()));
    #[device]
    fn run(seed: u64) -> (usize, [bool; 3], u8) {
        let ([a, b, ..], word) = (digits(seed), digits(seed).map(|digit| b"abcd"[digit as usize]));
        let length = WORDS
            .iter()
            .position(|known| word[..known.len()] == **known && known.len() > 0)
            .unwrap_or(NONE.len());
        (
            length,
            [LIMITS.0.contains(&a), b == *LIMITS.1, matches!(&word[..2], b"ab")],
            LIMITS.2.unwrap_or(b),
        )
    }
    agree!(exec, run)
}

fn searches<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(sorted: &[(u8, bool)], seed: u64) -> (bool, [usize; 3]) {
        let (part, wanted) = (&sorted[..seed as usize % 41], (seed / 41) as u8 % 12);
        let found = part.binary_search(&(wanted, true));
        // With items in no order too, the result is the host's.
        let unordered = digits(seed).partition_point(|&digit| digit < 2);
        (
            found.is_ok(),
            [
                found.unwrap_or_else(|at| at),
                part.partition_point(|item| item.0 < wanted),
                unordered,
            ],
        )
    }
    let mut host = random(40, |bits| (bits as u8 % 10, bits % 3 != 0));
    host.sort();
    let sorted = exec.upload(&host)?;
    check(exec, op!(|seed| run(sorted, seed)), |seed| run(&host, seed))
}

fn options<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const NOTHING: Option<u8> = None;
    const FIVE: Option<u8> = Some(5);
    #[device]
    fn run(seed: u64) -> ([u8; 6], [bool; 3], u64) {
        let ([a, b, ..], mut calls) = (digits(seed), 0);
        let first = (a > 0).then(|| a + 3);
        let results = [
            first.map(|x| x * 2).unwrap_or(1),
            first.and_then(|x| x.checked_sub(b + 3)).or(FIVE).unwrap(),
            first.map_or(b, |x| x ^ b),
            first.filter(|x| x % 2 == 0).unwrap_or_else(|| {
                note(&mut calls, 1);
                b
            }),
            first.map(u8::reverse_bits).or(NOTHING).unwrap_or_else(u8::default),
            first.map(Some).map_or(0, |inner| inner.unwrap_or(2)),
        ];
        (results, [first.is_some_and(|x| x > b + 3), matches!(first, FIVE), first > Some(4)], calls)
    }
    agree!(exec, run)
}

fn results<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn halve(x: u8) -> std::result::Result<u8, (u8, bool)> {
        if x % 2 == 0 { Ok(x / 2) } else { Err((x, x > 100)) }
    }
    #[device]
    fn eighth(x: u8) -> std::result::Result<u16, (u8, bool)> {
        let quarter = halve(halve(x)?)?;
        quarter.checked_sub(1).ok_or((0, true)).and_then(halve).map(u16::from)
    }
    #[device]
    fn run(seed: u64) -> ([u16; 3], [bool; 2]) {
        let result = eighth(seed as u8);
        let number = match result.map_err(|(x, is_large)| u16::from(x) + u16::from(is_large)) {
            Ok(x @ 1..) | Err(x) => x,
            Ok(0) => 999,
        };
        (
            [number, result.ok().unwrap_or(7), result.unwrap_or(8)],
            [result.is_err(), result == Ok(1) || result == Err((1, false))],
        )
    }
    agree!(exec, run)
}

fn orderings<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([i8; 4], [bool; 6]) {
        let [a, b, c, d, ..] = digits(seed);
        let order = a.cmp(&b).then_with(|| float(c).total_cmp(&-float(d)));
        let wide = match (-f64::from(float(a).max(0.5))).total_cmp(&(f64::from(b) - 1.5)) {
            Ordering::Less => 5,
            other => other as i8,
        };
        let numbers = [
            order as i8 + ((a, b).max((c, d)).1 + Some(a).min(c.checked_sub(1)).unwrap_or(7)) as i8,
            wide,
            (a, [b]).cmp(&(c, [d])).then(order) as i8,
            order.reverse() as i8,
        ];
        (
            numbers,
            [
                order.is_eq(),
                order.is_ne(),
                order.is_lt(),
                order.is_le(),
                order.is_gt(),
                order.is_ge(),
            ],
        )
    }
    agree!(exec, run)
}

fn characters<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([char; 4], [bool; 10], [u8; 2], usize) {
        let code = if seed < 300 { seed as u32 } else { (seed as u32 % 0x12_0000) >> (seed >> 61) };
        let (it, byte) = (char::from_u32(code).unwrap_or('?'), seed as u8);
        let kinds = [
            it.is_ascii(),
            it.is_ascii_digit(),
            it.is_ascii_uppercase(),
            it.is_ascii_lowercase(),
            it.is_ascii_alphabetic(),
            byte.is_ascii_alphanumeric(),
            byte.is_ascii_whitespace(),
            it.is_ascii_punctuation(),
            matches!(it, 'a'..='f' | 'é'),
            ('0'..'5').contains(&it) || it > '\u{D7FF}',
        ];
        let others =
            [it.to_ascii_uppercase(), it.to_ascii_lowercase(), byte as char, char::from(byte)];
        (
            others,
            kinds,
            [it as u8, byte.to_ascii_uppercase()],
            it.len_utf8() + u32::from(it) as usize,
        )
    }
    agree!(exec, run)?;
    let mut text = exec.upload(&['ü', 'b', '😀', '\0', 'B'])?;
    exec.sort(&mut text)?;
    assert_holds(&text, &['\0', 'B', 'b', 'ü', '😀'])
}

fn wrapping<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([Wrapping<i8>; 5], Wrapping<u64>, bool) {
        let (a, b) =
            (Wrapping(seed as i8), Wrapping(if seed < 300 { -1 } else { (seed >> 8) as i8 | 1 }));
        let mut hash = Wrapping(seed) * Wrapping(0x9E37_79B9_7F4A_7C15) + &Wrapping::default();
        hash ^= hash >> seed as usize;
        hash -= 7;
        hash /= Wrapping(3);
        ([a + b - a * a, a / b, a % b, -a & !b | a ^ b, a << seed as usize], hash, a < b)
    }
    agree!(exec, run)?;
    let items = Vec::from_iter(seeds().into_iter().map(Wrapping));
    assert_eq!(exec.reduce(&exec.upload(&items)?, Wrapping(0), Plus)?, items.iter().sum());
    Ok(())
}
