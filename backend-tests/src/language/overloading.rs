//! The standard library's traits, implemented and derived.

use std::cmp::Ordering;
use std::ops::*;

use impel_core::Result;
use impel_core::placeholders::{_1, _2};
use impel_core::prelude::*;

use super::{check, digits, float, note, seeds};
use crate::support::{assert_holds, assert_same, random};

cases![
    arithmetic,
    bits_and_assignment,
    indexing,
    conversions,
    own_order,
    derived_comparisons,
    derived_order_sorts
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Pair<T> {
    x: T,
    y: T,
}

#[device]
impl<T: Add<Output = T>> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self::Output { x: self.x + other.x, y: self.y + other.y }
    }
}

#[device]
impl<T: Float> Sub<&Pair<T>> for &Pair<T> {
    type Output = Pair<T>;

    fn sub(self, other: &Pair<T>) -> Pair<T> {
        *self + -*other
    }
}

#[device]
impl<T: Float> Neg for Pair<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y }
    }
}

#[device]
impl Mul<Pair<f32>> for f32 {
    type Output = Pair<f32>;

    fn mul(self, pair: Pair<f32>) -> Pair<f32> {
        Pair { x: self * pair.x, y: self * pair.y }
    }
}

#[device]
impl<T: Num> Mul for Pair<T> {
    type Output = T;

    fn mul(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }
}

#[device]
impl<T: Num> Div<T> for Pair<T> {
    type Output = Self;

    fn div(self, by: T) -> Self {
        Self { x: self.x / by, y: self.y / by }
    }
}

#[device]
impl<T: Num> Rem<T> for Pair<T> {
    type Output = (T, T);

    fn rem(self, by: T) -> (T, T) {
        (self.x % by, self.y % by)
    }
}

fn arithmetic<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn twice<T: Copy + Add<Output = T>>(x: T) -> T {
        x + x
    }
    #[device]
    fn run(seed: u64) -> (Pair<f32>, f32, (u8, u8), Pair<Pair<f32>>) {
        let a = Pair { x: seed as u8 as f32, y: (seed >> 8) as i8 as f32 };
        let b = &(0.1 * a) - &twice(a / 3.0);
        let nested = twice(Pair { x: a, y: Add::add(b, -a) });
        (b, a * b, Pair { x: seed as u8, y: 9 } % twice(2), nested)
    }
    agree!(exec, run)?;
    let pairs = random(3000, |bits| Pair { x: bits as u8 as u32, y: 1 });
    let total = exec.reduce(&exec.upload(&pairs)?, Pair::default(), op!(Pair::add))?;
    assert_eq!(total, pairs.into_iter().fold(Pair::default(), Add::add));
    Ok(())
}

/// Each operator leaves its own mark, so that no two can be mixed up.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Trail(u64);

macro_rules! marks {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $mark:literal,)+) => {$(
        #[device]
        impl $Op<u8> for Trail {
            type Output = Self;

            fn $op(mut self, item: u8) -> Self {
                note(&mut self.0, u64::from(item) + $mark);
                self
            }
        }

        #[device]
        impl $Assign<u8> for Trail {
            fn $assign(&mut self, item: u8) {
                note(&mut self.0, u64::from(item) * $mark);
            }
        }
    )+};
}

marks! {
    Add add AddAssign add_assign 2, Sub sub SubAssign sub_assign 3, Mul mul MulAssign mul_assign 5,
    Div div DivAssign div_assign 7, Rem rem RemAssign rem_assign 11, BitAnd bitand BitAndAssign bitand_assign 13,
    BitOr bitor BitOrAssign bitor_assign 17, BitXor bitxor BitXorAssign bitxor_assign 19,
    Shl shl ShlAssign shl_assign 23, Shr shr ShrAssign shr_assign 29,
}

#[device]
impl Not for Trail {
    type Output = u64;

    fn not(self) -> u64 {
        self.0 ^ 1
    }
}

fn bits_and_assignment<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn advance(at: &mut usize) -> usize {
        *at += 1;
        *at % 3
    }
    #[device]
    fn generic<T: Num>(mut items: [T; 3], mut at: usize) -> [T; 3] {
        items[advance(&mut at)] -= items[advance(&mut at)];
        items
    }
    #[device]
    fn run(seed: u64) -> (u64, [Trail; 3], [i32; 3], [i32; 3]) {
        let (k, mut at) = (seed as u8, seed as usize % 3);
        let mut trail = ((((Trail(seed) + k - 1) * 2 / 3 % 4) << 5 >> 6) & 7) ^ 8 | 9;
        trail += k;
        trail -= 1;
        trail *= 2;
        trail /= 3;
        trail %= 4;
        trail &= 5;
        trail |= 6;
        trail ^= 7;
        trail <<= 8;
        trail >>= 9;
        // Rust evaluates the right side first for a primitive type alone.
        let (mut trails, mut plain) = ([trail; 3], [1, 20, 300]);
        trails[advance(&mut at)] += advance(&mut at) as u8;
        plain[advance(&mut at)] -= plain[advance(&mut at)];
        (!trail, trails, plain, generic([1, 20, 300], at))
    }
    agree!(exec, run)
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Grid {
    rows: [[Trail; 3]; 2],
    spare: Trail,
}

#[device]
impl Index<(usize, usize)> for Grid {
    type Output = Trail;

    fn index(&self, (row, column): (usize, usize)) -> &Trail {
        if row < 2 { &self.rows[row][column] } else { &Trail(7) }
    }
}

/// Past the rows it differs from `index`, so that using the wrong one shows.
#[device]
impl IndexMut<(usize, usize)> for Grid {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut Self::Output {
        if row < 2 { &mut self.rows[row][column] } else { &mut self.spare }
    }
}

#[device]
impl Index<usize> for Grid {
    type Output = [Trail];

    fn index(&self, row: usize) -> &[Trail] {
        &self.rows[row % 2][1..]
    }
}

#[device]
impl Trail {
    fn bump(&mut self) {
        self.0 ^= 0xFF;
    }

    fn low(&self) -> u8 {
        self.0 as u8
    }
}

fn indexing<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn longer<'a>(a: &'a [u8], b: &'a [u8]) -> &'a [u8] {
        if a.len() > b.len() { a } else { b }
    }
    #[device]
    fn middle(items: &mut [u8]) -> &mut u8 {
        &mut items[items.len() / 2]
    }
    #[device]
    fn run(seed: u64) -> (Grid, u8, [u8; 8]) {
        let mut bytes = digits(seed);
        let [a, b, c, d] =
            [0, 2, 4, 6].map(|at| (usize::from(bytes[at] % 3), usize::from(bytes[at + 1] % 3)));
        let mut grid = Grid { rows: [[Trail(seed); 3]; 2], spare: Trail(1) };
        grid[a] = grid[b] + 1;
        grid[c] *= 3;
        grid[d].bump();
        note(&mut grid[b].0, 5);
        *middle(&mut bytes[a.0..]) += longer(&bytes[..b.0 + 2], &bytes[c.0 + 4..])[1];
        (grid, grid[a].low() ^ grid[b.0][1].low(), bytes)
    }
    agree!(exec, run)
}

#[device]
impl From<u8> for Trail {
    fn from(byte: u8) -> Self {
        Self(u64::from(byte) + 1000)
    }
}

#[device]
impl From<Trail> for [u32; 2] {
    fn from(trail: Trail) -> Self {
        [trail.0 as u32, 4]
    }
}

#[device]
impl Default for Trail {
    fn default() -> Self {
        Trail(77)
    }
}

fn conversions<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn or_default<T: Default + From<u8>>(byte: u8) -> T {
        if byte % 2 == 0 { T::default() } else { byte.into() }
    }
    #[device]
    fn run(seed: u64) -> (Trail, u16, [u32; 2], Pair<Trail>, (u8, [Trail; 2])) {
        let byte = seed as u8;
        let pair = Pair { x: From::from(byte), ..Default::default() };
        (or_default(byte), or_default(byte), Trail::from(byte).into(), pair, Default::default())
    }
    agree!(exec, run)
}

/// Its last digit alone counts, backwards, and a 3 has no place in the partial order.
#[derive(Clone, Copy, Debug, Element)]
struct Loose(u8);

#[device]
impl PartialEq for Loose {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 4 == other.0 % 4
    }
}

#[device]
impl PartialEq<u8> for Loose {
    fn eq(&self, other: &u8) -> bool {
        self.0 / 2 == *other
    }
}

impl Eq for Loose {}

#[device]
#[expect(clippy::non_canonical_partial_ord_impl, reason = "using the wrong one must show")]
impl PartialOrd for Loose {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.0 % 4 != 3).then(|| self.cmp(other))
    }
}

#[device]
impl Ord for Loose {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0 % 4).cmp(&(other.0 % 4)).reverse()
    }
}

macro_rules! verdicts {
    ($name:ident: $T:ty) => {
        #[device]
        fn $name(a: $T, b: $T) -> ([bool; 6], i8) {
            (
                [a == b, a != b, a < b, a <= b, a > b, &a >= &b],
                a.partial_cmp(&b).map_or(9, |order| order as i8),
            )
        }
    };
}

fn own_order<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    verdicts!(alone: Loose);
    verdicts!(nested: (u8, [Option<Loose>; 2]));
    #[device]
    fn larger<T: PartialOrd>(a: T, b: T) -> T {
        if a > b { a } else { b }
    }
    #[device]
    fn run(seed: u64) -> ([([bool; 6], i8); 2], bool, [u8; 3]) {
        let [a, b, c, d, e, f, ..] = digits(seed).map(|digit| Loose(digit + (seed as u8 & 4)));
        let some = |it: Loose| (it.0 > 0).then_some(it);
        let verdicts =
            [alone(a, b), nested((c.0 / 3, [some(a), some(b)]), (d.0 / 3, [some(e), some(f)]))];
        let all = [a, Loose(b.0 + 8), Loose(c.0 + 16)];
        (
            verdicts,
            a == b.0,
            [larger(a, b).0, all.iter().max().unwrap().0, all.iter().min().unwrap().0],
        )
    }
    agree!(exec, run)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Element, Ordered)]
#[repr(i8)]
enum Side {
    Right = 1,
    #[default]
    Middle = 0,
    Left = Self::LEAST,
}

impl Side {
    const LEAST: i8 = -1;
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element, Ordered)]
struct Hit {
    side: Side,
    distance: f32,
    object: (u8, u16),
}

#[device]
fn hit([side, distance, object]: [u8; 3]) -> Hit {
    let side = [Side::Left, Side::default(), Side::Right, Side::Right][side as usize];
    Hit { side, distance: float(distance), object: (object / 2, 300 * u16::from(object % 2)) }
}

fn derived_comparisons<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[derive(PartialEq)] // It is seen from below.
    /// The derives may stand in several lists.
    #[derive(Clone, Copy, Element, PartialOrd)]
    struct Mixed(Side, Loose);

    verdicts!(of_hits: Hit);
    verdicts!(of_mixed: Mixed);
    #[device]
    fn run(seed: u64) -> [([bool; 6], i8); 2] {
        let [a, b, c, d, e, f, ..] = digits(seed);
        let (first, second) = (hit([a, b, c]), hit([d, e, f]));
        [
            of_hits(first, second),
            of_mixed(Mixed(first.side, Loose(b)), Mixed(second.side, Loose(e + 4))),
        ]
    }
    agree!(exec, run)
}

fn derived_order_sorts<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let hits =
        Vec::from_iter(seeds().into_iter().map(|seed| hit(*digits(seed).first_chunk().unwrap())));
    let as_tuple = |hit: &Hit| (hit.side as i8, hit.distance, hit.object);
    let bits = |(side, distance, object): (i8, f32, (u8, u16))| (side, distance.to_bits(), object);
    let mut expected = Vec::from_iter(hits.iter().map(as_tuple));
    Seq.sort(&mut expected)?;

    let mut sorted = exec.upload(&hits)?;
    let least = exec.reduce_unseeded(&sorted, Min)?.unwrap();
    let are_less = exec.collect(zip((&sorted, (&sorted).rev())).map(_1.lt(_2)))?;
    exec.sort(&mut sorted)?;
    assert_same(
        &Vec::from_iter(sorted.to_vec()?.iter().map(as_tuple).map(bits)),
        &Vec::from_iter(expected.iter().copied().map(bits)),
    );
    assert_eq!(as_tuple(&least), expected[0]);
    assert_holds(&are_less, &Vec::from_iter(hits.iter().zip(hits.iter().rev()).map(|(a, b)| a < b)))
}
