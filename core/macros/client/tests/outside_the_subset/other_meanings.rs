use impel::prelude::*;

trait Norm {
    fn len(&self) -> usize;
}

impl Norm for [u8; 2] {
    fn len(&self) -> usize {
        usize::from(self[0])
    }
}

#[device]
fn a_traits_len(pair: [u8; 2]) -> usize {
    pair.len()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Element)]
struct Corner(u8, u8);

#[device]
impl Corner {
    fn min(&self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }
}

#[device]
fn ords_min(a: Corner, b: Corner) -> Corner {
    a.min(b)
}

#[device]
fn max_of_references(a: &u8, b: &u8) -> u8 {
    *a.max(b)
}

trait Converts {
    fn cast<U>(self) -> u8;
}

impl Converts for u32 {
    fn cast<U>(self) -> u8 {
        0
    }
}

mod without_the_prelude {
    use super::Converts;

    #[impel::device]
    fn a_traits_cast(x: u32) -> u8 {
        x.cast::<u8>()
    }
}

#[device]
enum Guard<'a> {
    On(&'a mut u32),
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

#[allow(non_upper_case_globals)]
fn a_constant_hides_a_capture(k: u32) {
    let _ = op!(|x: u32| k + { const k: u32 = 50; k + x });
}

fn main() {}
