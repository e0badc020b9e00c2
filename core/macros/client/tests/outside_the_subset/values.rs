use impel::prelude::*;

#[derive(Clone, Copy, Element)]
struct Meters(u32);

impl std::ops::Add for Meters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl PartialEq for Meters {
    fn eq(&self, other: &Self) -> bool {
        self.0 / 2 == other.0 / 2
    }
}

#[derive(Clone, Copy, PartialEq, Element)]
struct Leg(Meters);

#[device]
fn text() {
    let _text = String::new();
}

#[device]
fn own_operator(a: Meters) -> Meters {
    a + a
}

#[device]
fn own_equality(a: Meters, b: Meters) -> bool {
    a == b
}

#[device]
fn equality_of_a_field(a: Leg, b: Leg) -> bool {
    a == b
}

enum Plain {
    Some(u8),
}

#[device]
fn unmarked_enum(x: u8) {
    let _plain = Plain::Some(x);
}

#[device]
fn converted_error(x: Result<u8, u8>) -> Result<u8, u32> {
    Ok(x?)
}

#[device]
fn kept_iterator(items: &[u32]) {
    let _iterator = items.iter();
}

#[device]
fn sum_of_others(items: &[std::num::Wrapping<u8>]) -> std::num::Wrapping<u8> {
    items.iter().sum()
}

fn main() {}
