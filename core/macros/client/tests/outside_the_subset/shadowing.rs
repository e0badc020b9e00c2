//! In each function, the host would call something other than what the name suggests.

use impel::prelude::*;

trait Mine: Sized {
    fn wrapping_add(self, _: u8) -> u8 {
        0
    }
    fn is_some(self) -> bool {
        false
    }
    fn scaled<const K: u32>(self) -> u32 {
        0
    }
}
impl Mine for &u8 {}
impl Mine for Option<u8> {}
impl Mine for &&mut u16 {}
impl Mine for Meters {}

#[derive(Clone, Copy, Element)]
struct Meters(u32);

#[device]
impl Meters {
    fn scaled<const K: u32>(&self) -> u32 {
        self.0 * K
    }
}

#[device]
fn on_a_reference(x: u8) -> u8 {
    (&x).wrapping_add(9)
}

#[device]
fn on_an_option(x: Option<u8>) -> bool {
    x.is_some()
}

#[device]
fn with_a_turbofish(length: Meters) -> u32 {
    length.scaled::<3>()
}

trait Borrowing {
    fn abs(&mut self) -> i8 {
        0
    }
    fn swap(&self, _: usize, _: usize) {}
    fn iter(&self) -> std::slice::Iter<'static, u8> {
        [0].iter()
    }
    fn rev(&self) -> [u8; 1] {
        [0]
    }
}
impl Borrowing for &i8 {}
impl Borrowing for [u32] {}
impl Borrowing for [u8; 2] {}

#[device]
fn on_two_references(x: &mut &i8) -> i8 {
    x.abs()
}

#[device]
fn on_an_arrays_slice(mut pair: [u32; 2]) -> [u32; 2] {
    pair.swap(0, 1);
    pair
}

#[device]
fn in_a_loop(pair: [u8; 2]) -> u8 {
    let mut sum = 0;
    for item in pair.iter() {
        sum += *item;
    }
    for item in pair.rev() {
        sum += item;
    }
    sum
}

trait Least: Sized {
    fn min(&self, other: Self) -> Self;
    fn from(byte: u8) -> Self;
}

#[device]
fn by_a_bound<T: impel::Integer + Least>(a: &T, b: T) -> T {
    a.min(b)
}

#[device]
fn by_a_path<T: Num + Least>(byte: u8) -> T {
    T::from(byte)
}

mod modules {
    mod f32 {
        pub fn sqrt(x: f32) -> f32 {
            x
        }
    }

    #[impel::device]
    fn named_after_a_type(x: f32) -> f32 {
        f32::sqrt(x)
    }
}

mod variants {
    #[allow(non_snake_case)]
    fn Some(_: u8) -> Option<u8> {
        Option::None
    }

    #[impel::device]
    fn a_function_named_some() -> Option<u8> {
        Some(1)
    }
}

fn main() {}
