//! The types and functions that the random programs use.

pub use std::cmp::Ordering;
pub use std::num::Wrapping;
use std::ops::{AddAssign, Index, IndexMut, Mul, Neg, Sub};

use impel_core::prelude::*;

pub type Wrap = Wrapping<i16>;
pub type Bytes = [u8; 4];
pub type Maybe = Option<u8>;
pub type Outcome = Result<u8, i32>;
pub type Tuple = (u8, f32);
/// A backend may keep values as large as these three in memory, and move them by loops.
pub type Long = [u8; 67];
pub type Roomy = Option<(u16, Long)>;
pub type Wide = (i8, [u128; 4], Shape);

#[allow(dead_code, reason = "not every seed comes to it")]
pub const LONGS: [Long; 2] = [[3; 67], [200; 67]];

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Element)]
pub struct Pair {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
#[repr(u8)]
pub enum Shape {
    Empty,
    Dot(u8),
    Disc(f32),
    Bar { bytes: Bytes, pair: Pair },
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Step {
    Stop,
    Go(u8, bool),
    Turn { by: Maybe },
}

/// Only its last two bits count, backwards, so it shows which of two equal items was chosen.
#[derive(Clone, Copy, Element)]
pub struct Loose(pub u8);

impl Eq for Loose {}

macro_rules! device_impls {
    ($($item:item)+) => { $(#[device] $item)+ };
}

device_impls! {
    impl PartialEq for Loose { fn eq(&self, other: &Self) -> bool { self.0 % 4 == other.0 % 4 } }
    impl PartialOrd for Loose { fn partial_cmp(&self, other: &Self) -> Option<Ordering> { Some(self.cmp(other)) } }
    impl Ord for Loose { fn cmp(&self, other: &Self) -> Ordering { (other.0 % 4).cmp(&(self.0 % 4)) } }

    impl From<u8> for Pair { fn from(byte: u8) -> Self { Self { x: byte.into(), y: 1 } } }
    impl Neg for Pair { type Output = Self; fn neg(self) -> Self { Self { x: self.y, y: -self.x } } }
    impl Sub for Pair { type Output = Self; fn sub(self, it: Self) -> Self { Self { x: self.x - it.x, y: self.y - it.y } } }
    impl Mul for Pair { type Output = i32; fn mul(self, it: Self) -> i32 { self.x * it.y - self.y * it.x } }
    impl Mul<i32> for Pair { type Output = Self; fn mul(self, by: i32) -> Self { Self { x: self.x * by, ..self } } }
    impl AddAssign for Pair { fn add_assign(&mut self, it: Self) { *self = *self * 3 - it; } }
    impl Index<bool> for Pair { type Output = i32; fn index(&self, is_y: bool) -> &i32 { if is_y { &self.y } else { &self.x } } }
    impl IndexMut<bool> for Pair { fn index_mut(&mut self, is_y: bool) -> &mut i32 { if is_y { &mut self.y } else { &mut self.x } } }
}

#[device]
pub trait Sample: Copy {
    /// Often a small value, so that many are equal.
    fn from_bits_of(bits: u64) -> Self;

    /// The same for every NaN.
    fn digest(self) -> u64;
}

macro_rules! samples {
    ($($T:ty: |$bits:ident| $value:expr, |$it:ident| $digest:expr;)+) => {$(
        #[device]
        impl Sample for $T {
            fn from_bits_of($bits: u64) -> Self { $value }
            fn digest(self) -> u64 { let $it = self; $digest }
        }
    )+};
}

samples! {
    u64: |bits| if bits.is_multiple_of(3) { bits } else { bits % 5 }, |it| it;
    u8: |bits| u64::from_bits_of(bits) as u8, |it| it.into();
    usize: |bits| u64::from_bits_of(bits) as usize, |it| it as u64;
    i32: |bits| u64::from_bits_of(bits) as i32 - 2, |it| it as u64;
    f64: |bits| f64::from(i32::from_bits_of(bits)) / (bits % 7) as f64, |it| if it.is_nan() { 1 } else { it.to_bits() };
    f32: |bits| f64::from_bits_of(bits) as f32, |it| f64::from(it).digest();
    bool: |bits| bits % 2 == 1, |it| it.into();
    char: |bits| char::from(bits as u8), |it| it as u64;
    Wrap: |bits| Wrapping(i32::from_bits_of(bits) as i16), |it| it.0 as u64;
    Loose: |bits| Loose(bits as u8), |it| it.0.into();
    Bytes: |bits| u32::to_le_bytes(bits as u32 & 0x0303_8303), |it| u32::from_le_bytes(it).into();
    Maybe: |bits| (bits & 3 > 0).then_some(u8::from_bits_of(bits / 4)), |it| it.map_or(256, u64::from);
    Outcome: |bits| Maybe::from_bits_of(bits).ok_or(bits as i32 % 3), |it| match it { Ok(byte) => byte.into(), Err(code) => 1u64.join(code) };
    Ordering: |bits| (bits % 3).cmp(&1), |it| it as u64;
    Tuple: |bits| (u8::from_bits_of(bits), f32::from_bits_of(bits >> 8)), |it| it.0.digest().join(it.1);
    Pair: |bits| Pair { x: i32::from_bits_of(bits), y: i32::from_bits_of(bits >> 8) }, |it| it.x.digest().join(it.y);
    Shape: |bits| match bits % 4 {
        0 => Shape::Empty,
        1 => Shape::Dot(u8::from_bits_of(bits / 4)),
        2 => Shape::Disc(f32::from_bits_of(bits / 4)),
        _ => Shape::Bar { bytes: Bytes::from_bits_of(bits / 4), pair: Pair::from_bits_of(bits >> 32) },
    }, |it| match it {
        Shape::Empty => 0,
        Shape::Dot(byte) => 1u64.join(byte),
        Shape::Disc(radius) => 2u64.join(radius),
        Shape::Bar { bytes, pair } => 3u64.join(bytes).join(pair),
    };
    Step: |bits| match bits % 3 {
        0 => Step::Stop,
        1 => Step::Go(u8::from_bits_of(bits / 6), bits % 2 == 1),
        _ => Step::Turn { by: Maybe::from_bits_of(bits / 3) },
    }, |it| match it {
        Step::Stop => 0,
        Step::Go(byte, flag) => 1u64.join(byte).join(flag),
        Step::Turn { by } => 2u64.join(by),
    };
    Long: |bits| std::array::from_fn(|at| (bits % 3 * (bits >> (at % 61))) as u8), |it| it.into_iter().fold(0, |sum, byte| 31 * sum + u64::from(byte));
    Roomy: |bits| (bits & 3 > 0).then(|| (bits as u16 & 12, Long::from_bits_of(bits / 16))), |it| it.map_or(0, |(key, long)| u64::from(key).join(long));
    Wide: |bits| (bits as i8 & -127, [1, bits.into(), u128::from(bits) << 40, 3], Shape::from_bits_of(bits / 2)), |it| {
        it.1.iter().fold(it.0 as u64, |sum, &word| sum.join((word ^ (word >> 61)) as u64)).join(it.2)
    };
}

/// A record of values that depends on their order.
#[device]
pub trait Trail: Copy {
    fn join<T: Sample>(self, item: T) -> Self;

    fn note<T: Sample>(&mut self, item: T) {
        *self = self.join(item);
    }
}

#[device]
impl Trail for u64 {
    fn join<T: Sample>(self, item: T) -> u64 {
        let product = (self.rotate_left(23) + item.digest() + 1) * 0x9E37_79B9_7F4A_7C15;
        product ^ (product >> 29)
    }
}

#[device]
pub fn sample<T: Sample>(seed: u64, salt: u64) -> T {
    T::from_bits_of(seed.join(salt).join(salt))
}

#[device]
pub fn sample_all<A: Sample, B: Sample, C: Sample, D: Sample>(
    seed: u64,
    salt: u64,
) -> (A, B, C, D) {
    (sample(seed, salt), sample(seed, salt + 1), sample(seed, salt + 2), sample(seed, salt + 3))
}

/// Changes a variable, and gives its new value.
#[device]
pub fn stir<T: Sample>(variable: &mut T) -> T {
    *variable = sample(variable.digest(), 0);
    *variable
}

#[device]
pub fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[device]
pub fn square_plus<T: Num>(mut a: T, b: T) -> T {
    a *= a;
    a + b
}

#[device]
pub fn twice<T>(start: T, mut step: impl FnMut(T) -> T) -> T {
    let once = step(start);
    step(once)
}

#[device]
pub fn each<T>(items: &[T], visit: &mut impl FnMut(usize, &T)) {
    for (index, item) in items.iter().enumerate() {
        visit(index, item);
    }
}
