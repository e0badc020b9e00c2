use impel::prelude::*;

#[derive(Clone, Copy, PartialEq, Element)]
struct Meters(u32);

impl std::ops::Add for Meters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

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
fn character(x: u32) -> bool {
    let letter = 'a';
    x > 0
}

fn main() {}
