use std::ops::Mul;

use impel::prelude::*;

#[derive(Clone, Copy, Element)]
struct Meters(u32);

#[device]
trait Scales: Copy {
    fn halved(self) -> Self {
        self
    }
}

impl Scales for u8 {}

trait Unmarked {}

#[device]
impl Unmarked for Meters {}

impl Meters {
    fn halved(self) -> Self {
        Self(self.0 / 2)
    }
}

#[device]
impl Scales for Meters {}

#[device]
impl PartialEq for Meters {
    fn eq(&self, _: &Self) -> bool {
        true
    }

    fn ne(&self, _: &Self) -> bool {
        true
    }
}

#[device]
impl Iterator for Meters {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        None
    }
}

#[device]
impl Mul<f32> for Meters {
    type Output = u32;

    fn mul(self, _: f32) -> u32 {
        32
    }
}

impl Mul<f64> for Meters {
    type Output = u32;

    fn mul(self, _: f64) -> u32 {
        64
    }
}

#[device]
fn a_literal_that_only_the_host_can_take(length: Meters) -> u32 {
    length * 2.0
}

#[device]
trait Visits: Copy {
    fn size(self) -> u8;

    fn visit(self, visitor: impl Fn(u8)) {
        visitor(self.size());
    }
}

#[derive(Clone, Copy, Element)]
struct Boxed<T>(T);

impl Boxed<u8> {
    fn size(self) -> u8 {
        1
    }
}

#[device]
impl<T: Element> Visits for Boxed<T> {
    fn size(self) -> u8 {
        2
    }
}

#[device]
trait Between: Copy {
    fn midpoint(self, _: Self) -> Self {
        self
    }
}

#[device]
impl Between for f32 {}

#[device]
trait ForEveryElement {}

#[device]
impl<T: Element> ForEveryElement for T {}

impl Meters {
    fn into(self) -> u32 {
        99
    }
}

#[device]
impl From<Meters> for u32 {
    fn from(length: Meters) -> u32 {
        length.0
    }
}

#[device]
impl Scales for &Meters {}

#[derive(Clone, Copy, Element)]
struct Feet(u8);

#[device]
impl From<Feet> for u8 {
    fn from(length: Feet) -> u8 {
        length.0
    }
}

mod privately {
    use impel::prelude::*;

    impl crate::Feet {
        fn into(self) -> u8 {
            99
        }
    }

    #[device]
    fn own_into(length: crate::Feet) -> u8 {
        length.into()
    }
}

#[device]
trait Halves {
    #[deprecated]
    fn outdated(self) -> Self;
}

fn main() {}
