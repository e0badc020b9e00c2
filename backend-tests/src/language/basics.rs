//! Statements, patterns, references and methods.

use impel_core::Result;
use impel_core::prelude::*;
use impel_core::random::Philox;

use super::{check, note};
use crate::support::{check_exact, random, transformed};

cases![
    references_outlast_a_loop_over_a_slice,
    destructuring,
    alternatives_bind,
    ranges,
    arrays_and_slices,
    references,
    chosen_references_to_large_values,
    options,
    enums,
    own_comparisons,
    methods,
    generic_structs,
    paths_as_operators,
    one_operator_for_every_number,
    inside_macro_rules,
    coercions_and_reborrows,
    order_of_evaluation,
];

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Point<T> {
    x: T,
    y: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Tagged(u8, Point<i16>);

fn destructuring<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn spread(Tagged(tag, Point { x, y: mut down }): Tagged) -> i32 {
        down >>= 1;
        i32::from(tag) + i32::from(x) - i32::from(down)
    }
    #[device]
    fn run(seed: u64) -> ([u8; 3], (u8, u8), Point<i16>, i32) {
        let [mut a, mut b, .., last] = seed.to_le_bytes();
        let seed = seed as i16;
        let (mut row, mut point) = ([0; 3], Point { x: seed, y: !seed });
        (a, b) = (b, a ^ last);
        [row[0], _, row[usize::from(a % 2) + 1]] = [a, 0, b];
        Point { x: point.y, y: point.x } = point;
        Tagged(b, ..) = Tagged(b / 3, point);
        (_, (a, ..)) = (0, (a | 1, 5, 6));
        row[1] ^= a;
        row[2] %= a;
        point.x <<= b % 4;
        (row, (a, b), point, spread(Tagged(last, point)))
    }
    agree!(exec, run)
}

fn alternatives_bind<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> (u8, u8, bool) {
        let (a, b) = (seed as u8 % 4, (seed >> 2) as u8);
        let picked = match (a, b) {
            (0, x) | (x @ (1 | 2), 0..10) => x,
            (3, mut x @ 100..) if x % 2 == 0 => {
                x /= 2;
                x
            }
            _ => 255,
        };
        let labelled = 'found: {
            if b > 200 {
                break 'found 1;
            }
            2
        };
        (
            picked,
            labelled,
            matches!(b, b'a'..=b'z' | b'_' if a != 1)
                || (3..=5).contains(&b)
                || (7..9).contains(&b),
        )
    }
    agree!(exec, run)
}

/// Names the order and the number of the items that a loop gives.
fn ranges<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> [u64; 6] {
        let (low, high, step) =
            (seed as i8, (seed.wrapping_mul(77) >> 3) as i8, (seed % 7) as usize * 50 + 1);
        let mut trails = [0; 6];
        for i in (low..high).rev() {
            note(&mut trails[0], i as u64);
        }
        for i in (low..=i8::MAX).step_by(step) {
            note(&mut trails[1], i as u64);
        }
        for (n, i) in (i8::MIN..=high).rev().step_by(3).enumerate().rev().step_by(step % 5 + 1) {
            note(&mut trails[2], (n << 8) as u64 ^ i as u64);
        }
        for i in (seed..=u64::MAX).step_by(1 << 62) {
            note(&mut trails[3], i);
        }
        let wide = i128::from(low) << 100..1 << 105;
        for (i, j) in wide.zip(5u8..9) {
            note(&mut trails[4], (i >> 99) as u64 ^ i as u64 ^ u64::from(j));
        }
        for i in 0..4 {
            note(&mut trails[5], i.min(2) as u64);
        }
        trails
    }
    agree!(exec, run)
}

fn arrays_and_slices<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn sort(items: &mut [u8]) {
        for end in 1..items.len() {
            let mut at = end;
            while at > 0 && items[at - 1] > items[at] {
                items.swap(at - 1, at);
                at -= 1;
            }
        }
    }
    #[device]
    fn ends(items: &[u8]) -> u8 {
        match items {
            [] => 0,
            [only] => *only,
            [0, ..] => 1,
            &[first, .., last] => first ^ last,
        }
    }
    #[device]
    fn run(seed: u64) -> ([u8; 8], [[u16; 3]; 2], u64, [u8; 3]) {
        let (mut bytes, mut grid, mut trail) = (seed.to_be_bytes(), [[0; 3]; 2], 0);
        let cut = (seed % 8) as usize;
        // The loop has the array as it was.
        for byte in bytes {
            bytes[7] = bytes[7].wrapping_add(byte);
            grid[usize::from(byte % 2)][usize::from(byte % 3)] += u16::from(byte);
        }
        sort(&mut bytes[cut..]);
        for (i, byte) in bytes.iter_mut().enumerate().rev().step_by(2) {
            *byte ^= i as u8;
        }
        for (&a, b) in bytes[..=cut].iter().zip(grid[1].iter().copied()) {
            note(&mut trail, u64::from(a) << 16 | u64::from(b));
        }
        for row in &grid {
            note(&mut trail, u64::from(row[cut % 3]) + u64::from(bytes[cut..7].is_empty()));
        }
        (bytes, grid, trail, [ends(&bytes), ends(&bytes[..cut]), ends(&[9, 3])])
    }
    agree!(exec, run)
}

fn references<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const START: Point<u32> = Point { x: 1, y: 2 };
    #[device]
    fn exchange<T: Element>(a: &mut T, b: &mut T) {
        (*a, *b) = (*b, *a);
    }
    #[device]
    fn run(seed: u64) -> (Point<u32>, [u32; 4]) {
        let mut point = Point { x: seed as u32 >> 4, y: 5 };
        let shared = &point;
        let before = shared.x;
        let Point { x, y } = &mut point;
        exchange(x, y);
        let larger = if point.x > point.y { &mut point.x } else { &mut point.y };
        *larger += 1;
        // A temporary is changed, not the variable or constant that it came from.
        let fixed = START;
        exchange(&mut { fixed }.x, &mut point.y);
        let items: &[u32] = &[before, fixed.x];
        (point, [before, fixed.x, START.x, items[seed as usize % 2]])
    }
    agree!(exec, run)
}

/// A GPU may move such a value in pieces, and learns only as it runs which variable they are of.
fn chosen_references_to_large_values<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    type Row = [u32; 131];
    const SPARE: Row = [7; 131];
    #[device]
    fn run(seed: u64) -> u64 {
        let mut rows: [Row; 2] = [[seed as u32; 131], [1; 131]];
        let mut single: Row = std::array::from_fn(|at| at as u32);
        let read = *[&single, &rows[0], &SPARE][seed as usize % 3];
        *(if seed % 5 < 2 { &mut single } else { &mut rows[1] }) = read;
        let mut trail = 0;
        for at in [0, 3, 64, 127, 130] {
            for item in [read[at], single[at], rows[0][at], rows[1][at]] {
                note(&mut trail, item.into());
            }
        }
        trail
    }
    agree!(exec, run)
}

fn options<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn chain(x: u8) -> Option<(u8, Point<u8>)> {
        if x == 7 {
            return None;
        }
        let doubled = x.checked_mul(2)?;
        Some((doubled.checked_sub(9)?, Point { x, y: doubled }))
    }
    #[device]
    fn run(seed: u64) -> ([u8; 5], [bool; 5]) {
        let x = seed as u8;
        let (mut best, mut rounds, mut left) = (None, 0, x % 20);
        while let Some(less) = left.checked_sub(3) {
            (left, rounds, best) = (less, rounds + 1, best.or((less % 2 == 0).then_some(less)));
        }
        let sum = if let Some((a, Point { y: b @ ..100, .. })) = chain(x)
            && a != 11
        {
            a / 2 + b
        } else {
            1
        };
        let Some(x @ 1..) = x.checked_add(100) else { return ([x; 5], [false; 5]) };
        let nested = match Some(best) {
            Some(None) => 1,
            Some(Some(0)) | None => 2,
            Some(found) => found.unwrap(),
        };
        let flags = [
            best.is_some(),
            chain(x).is_none(),
            best == Some(2),
            best < Some(5),
            x.checked_mul(2) == None,
        ];
        ([rounds, best.unwrap_or(99), sum, x, nested], flags)
    }
    agree!(exec, run)
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
#[repr(i8)]
enum Turn {
    Left = -1,
    Straight = 0,
    Right = 100,
}

#[device]
impl Turn {
    fn of(bits: u64) -> Self {
        [Self::Left, Self::Straight, Self::Right][(bits % 3) as usize]
    }

    fn mirrored(&self) -> Self {
        use Turn::{Left, Right};
        match self {
            Left => Right,
            Self::Straight => *self,
            Turn::Right => Left,
        }
    }

    fn last_turn(self, next: Self) -> Self {
        if next == Self::Straight { self } else { next }
    }
}

fn enums<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> (Turn, u32, [bool; 3]) {
        let (a, b) = (Turn::of(seed), Turn::of(seed / 3));
        (a.mirrored(), b as u32, [a != b, a < b, a >= Turn::Straight])
    }
    agree!(exec, run)?;
    assert_eq!(exec.vector::<Turn>(1)?.get(0)?, Turn::Straight);
    check_exact(
        exec,
        &random(20_000, Turn::of),
        Turn::Straight,
        op!(Turn::last_turn),
        Turn::last_turn,
    )
}

fn own_comparisons<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[derive(Clone, Copy, Element)]
    #[repr(u16)]
    enum Card {
        Red,
        Black,
        Wild,
    }
    impl PartialEq for Card {
        fn eq(&self, other: &Self) -> bool {
            matches!((self, other), (Self::Wild, _) | (_, Self::Wild) | (Self::Red, Self::Red))
        }
    }
    #[device]
    fn run(seed: u64) -> [bool; 3] {
        let cards = [Card::Red, Card::Black, Card::Wild];
        let (a, b) = (cards[seed as usize % 3], cards[seed as usize / 3 % 3]);
        [a == b, a != b, matches!(a, Card::Red)]
    }
    agree!(exec, run)
}

/// Some of these have the names of built-in methods.
#[device]
impl<T: Num> Point<T> {
    const ORIGIN: Self = Self { x: T::ZERO, y: T::ZERO };

    fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    fn len(&self) -> T {
        self.x * self.x + self.y * self.y
    }

    fn max(self, other: Self) -> Self {
        if other.len() > self.len() { other } else { self }
    }

    fn shift(&mut self, by: T) -> T {
        self.x += by;
        self.turn::<1>();
        self.y
    }

    fn turn<const TIMES: usize>(&mut self) {
        for _ in 0..TIMES {
            *self = Self::new(self.y, self.x - T::ONE);
        }
    }

    fn doubled(mut self) -> Self {
        self.x += self.x;
        self
    }
}

fn methods<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([Point<i64>; 2], Point<i64>, i64, u32) {
        let mut points = [Point::new(seed as i8 as i64, 3), Point::<i64>::ORIGIN];
        points[seed as usize % 2].turn::<3>();
        let mut point = points[0];
        let shifted = point.shift(point.y) + Point::new(1, 2).shift(5);
        // A receiver taken by value is read before the arguments change it.
        let larger = point.max({
            point.x = 1000;
            points[1].doubled()
        });
        let mut random = Philox::new(seed, 0);
        (
            points,
            larger,
            shifted + Point::len(&point),
            random.next_u32() ^ Philox::next_u32(&mut random),
        )
    }
    agree!(exec, run)
}

fn generic_structs<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    struct Window<T, const N: usize> {
        items: [T; N],
        next: usize,
    }
    #[device]
    impl<T: Element, const N: usize> Window<T, N> {
        fn push(&mut self, item: T) {
            self.items[self.next] = item;
            self.next = (self.next + 1) % N;
        }
    }
    #[device]
    fn run(seed: u64) -> Window<Point<u8>, 40> {
        let mut window = Window { items: [Point::ORIGIN; 40], next: 37 };
        for byte in seed.to_le_bytes() {
            window.push(Point::new(byte, !byte));
        }
        window
    }
    agree!(exec, run)
}

fn paths_as_operators<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_eq!(transformed(exec, &[4.0, 9.0], op!(f64::sqrt))?, [2.0, 3.0]);
    assert_eq!(transformed(exec, &[200u8], op!(u64::from))?, [200]);
    assert_eq!(exec.reduce(&exec.upload(&[100u8, 100, 100])?, 0, op!(u8::saturating_add))?, 255);
    let points = exec.upload(&[Point::new(1, 1), Point::new(-3, 0), Point::new(0, 2)])?;
    assert_eq!(exec.reduce_unseeded(&points, op!(Point::max))?, Some(Point::new(-3, 0)));
    Ok(())
}

fn one_operator_for_every_number<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn norm<P: ExecutionPolicy, T: Num + From<u8>>(exec: &P, items: &[T], most: T) -> Result<T> {
        let capped = op!(|x: T| if x > most { most * T::from(2) } else { x * x });
        exec.reduce(exec.upload(items)?.map(capped), T::ZERO, Plus)
    }
    assert_eq!(norm(exec, &[1u16, 2, 9], 3)?, 11);
    assert_eq!(norm(exec, &[0.5f64, -2.0, 9.0], 3.0)?, 10.25);
    assert_eq!(norm(exec, &[half::f16::ONE, half::f16::MAX], half::f16::ONE)?.to_f32(), 3.0);
    Ok(())
}

/// A fragment keeps its grouping, on the host as well.
fn inside_macro_rules<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    macro_rules! scaled {
        ($function:ident, $by:expr, $negative:expr) => {{
            #[device]
            fn $function(x: u32) -> u32 {
                assert!(x * $by == 30 && $negative.abs() == 5);
                x * $by
            }
            transformed(exec, &[10u32], op!(|x| (x * $by, $function(x))))
        }};
    }
    assert_eq!(scaled!(triple, 1 + 2, -5i32)?, [(30, 30)]);
    Ok(())
}

fn coercions_and_reborrows<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn take_first(items: &mut &[u8]) -> u8 {
        let first = items[0];
        *items = &items[1..];
        first
    }
    #[device]
    fn halve(items: &mut [u8]) {
        for item in &mut *items {
            *item /= 2;
        }
        items[1..].swap(0, 1);
    }
    #[device]
    fn run(seed: u64) -> ([u8; 8], u8, u64) {
        let mut bytes = seed.to_le_bytes();
        for byte in bytes[5..].iter_mut() {
            *byte = !&*byte;
        }
        halve(&mut bytes);
        let whole = &bytes;
        let mut rest: &[u8] = whole;
        let mut dot = take_first(&mut rest);
        for (a, b) in rest.iter().zip(whole) {
            dot ^= a & b;
            dot |= a;
        }
        rest = whole;
        let some: Option<&[u8]> = Some(whole);
        let mut copy = seed;
        let exclusive = &mut copy;
        let shared: &u64 = exclusive;
        (bytes, dot, shared / 2 + (rest.len() + some.unwrap().len()) as u64)
    }
    agree!(exec, run)
}

fn order_of_evaluation<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn tick(count: &mut usize) -> usize {
        *count += 1;
        *count
    }
    #[device]
    fn run(seed: u64) -> ([usize; 5], usize, u64, (u64, u64)) {
        let (mut count, mut items, pair) = (0, [0; 5], (seed % 2, seed / 2 % 8));
        items[tick(&mut count)] += tick(&mut count);
        items[tick(&mut count)] = tick(&mut count);
        let picked = match pair {
            (0, x) | (x, 0..4) if tick(&mut count) > 0 && x != 2 => x,
            _ => 99,
        };
        ({ pair }).1 = 50;
        (items, count, picked, pair)
    }
    agree!(exec, run)
}

/// A GPU runs some rounds past the one that leaves.
fn references_outlast_a_loop_over_a_slice<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let table = exec.upload(&[0u32, 5, 0, 0, 0, 0, 0, 0, 0, 0])?;
    let search = op!(|mut at: usize| {
        let mut mark = &1u32;
        for &item in &table[at..] {
            if item > 0 {
                mark = &2;
            }
        }
        let hit;
        let found = loop {
            if table[at] > 0 {
                hit = [table[at] + 1, 9];
                break &hit[..1];
            }
            at += 1;
        };
        (*mark, found[0])
    });
    assert_eq!(transformed(exec, &[0], search)?, [(2, 6)]);
    Ok(())
}
