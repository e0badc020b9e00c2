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

#[device]
impl Scales for &Meters {}


#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Element)]
struct Backwards(u8);

mod privately {
    use impel::prelude::*;

    use crate::Backwards;

    impl Backwards {
        fn cmp(&self, other: &Self) -> std::cmp::Ordering {
            other.0.cmp(&self.0)
        }

        fn into(self) -> u8 {
            99
        }
    }

    #[device]
    fn own_into(backwards: Backwards) -> u8 {
        backwards.into()
    }
}

#[device]
impl From<Backwards> for u8 {
    fn from(backwards: Backwards) -> u8 {
        backwards.0
    }
}

fn main() {}
