//! Enums with fields.

use impel_core::Result;
use impel_core::prelude::*;

use super::{check, digits, float, seeds};
use crate::support::{assert_holds, assert_same, check_exact};

cases![as_locals, as_elements, changed_in_place, as_captures_and_constants, in_a_scan];

#[device]
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Step<'a, T> {
    #[default]
    Stop,
    Read(&'a T),
    Move {
        by: T,
        twice: bool,
    },
}

#[device]
impl<T: Num> Step<'_, T> {
    fn size(&self) -> T {
        match *self {
            Self::Stop => T::ZERO,
            Self::Read(item) => *item,
            Step::Move { by, twice: true } => by + by,
            Step::Move { by, .. } => by,
        }
    }
}

fn as_locals<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn step(digits: &[u8]) -> Step<'_, u8> {
        use Step::*;

        match digits[0] {
            0 => Step::default(),
            1 => Read(&digits[1]),
            kind => Move { twice: kind == 2, by: digits[1] },
        }
    }
    #[device]
    fn run(seed: u64) -> ([u8; 2], [bool; 4]) {
        let bytes = digits(seed);
        let (mut first, second) = (step(&bytes), step(&bytes[2..]));
        let verdicts =
            [first == second, first < second, first >= second, matches!(second, Step::Stop)];
        if let Step::Move { by, .. } = &mut first {
            *by += 10;
        }
        ([first.size(), second.size()], verdicts)
    }
    agree!(exec, run)
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
#[repr(u8)]
enum Shape {
    Disc(f32) = 3,
    Empty = 0,
    Bar { is_upright: bool, sides: [u16; 3], weight: f64 },
    Marked(u8, Maybe<i16>) = 200,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
#[repr(C, i8)]
enum Maybe<T> {
    No,
    Byte(u8) = -5,
    Yes(T),
}

#[device]
fn shape([kind, a, b, c]: [u8; 4]) -> Shape {
    match kind {
        0 => Shape::Empty,
        1 => Shape::Disc(float(a % 3)),
        2 => Shape::Bar { is_upright: a > 1, sides: [b.into(), 2, c.into()], weight: 0.1 },
        _ => Shape::Marked(
            a / 2,
            [Maybe::No, Maybe::Byte(c), Maybe::Yes(-i16::from(c)), Maybe::No][b as usize],
        ),
    }
}

#[device]
impl Shape {
    fn size(&self) -> f64 {
        match self {
            Self::Disc(radius) => f64::from(*radius),
            Self::Bar { sides: [first, .., last], weight, is_upright: false } => {
                f64::from(first + last) * weight
            }
            Self::Marked(mark, Maybe::Byte(byte)) => f64::from(mark + byte),
            Self::Marked(.., Maybe::Yes(number @ ..0)) => f64::from(*number),
            Self::Empty => -1.0,
            _ => 0.5,
        }
    }
}

fn shapes() -> Vec<Shape> {
    seeds().into_iter().map(|seed| shape(*digits(seed).first_chunk().unwrap())).collect()
}

fn as_elements<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> (Shape, f64, [bool; 3]) {
        let [a, b, c, d, e, f, g, h] = digits(seed);
        let (first, second) = (shape([a, b, c, d]), shape([e, f, g, h]));
        (first, second.size(), [first == second, first < second, (first, 1) >= (second, 2)])
    }
    agree!(exec, run)?;
    assert_holds(&exec.vector(2)?, &[Shape::Empty; 2])?;
    let sizes = exec.collect(exec.upload(&shapes())?.map(op!(|shape: Shape| shape.size())))?;
    assert_holds(&sizes, &Vec::from_iter(shapes().iter().map(Shape::size)))
}

fn changed_in_place<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn grow(shape: &mut Shape) {
        match shape {
            Shape::Disc(radius) => *radius += 1.0,
            Shape::Bar { sides, .. } => sides.swap(0, 1),
            Shape::Marked(mark, Maybe::Byte(byte)) => (*mark, *byte) = (*byte, *mark),
            Shape::Marked(_, inner) => *inner = Maybe::Yes(9),
            Shape::Empty => *shape = Shape::Disc(2.0),
        }
    }
    let (mut expected, mut found) = (shapes(), exec.upload(&shapes())?);
    expected.iter_mut().for_each(grow);
    exec.for_each(&mut found, op!(grow))?;
    assert_holds(&found, &expected)
}

fn as_captures_and_constants<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const MARKED: Shape = Shape::Marked(1, Maybe::Byte(2));
    const TABLE: [Shape; 3] = [Shape::Disc(1.5), Shape::Empty, MARKED];
    #[device]
    fn run(all: &[Shape], wanted: (u8, Shape), seed: u64) -> (usize, usize, f64, u16) {
        let part = &all[seed as usize % 700..][..40];
        let counts = (
            part.iter().filter(|&&shape| shape == wanted.1).count(),
            part.iter().filter(|shape| matches!(**shape, MARKED)).count(),
        );
        // A reference into a variant outlasts the round that made it.
        let mut longest = &0;
        for shape in part {
            if let Shape::Bar { sides, .. } = shape
                && sides[2] > *longest
            {
                longest = &sides[2];
            }
        }
        (counts.0, counts.1, TABLE[seed as usize % 3].size(), *longest)
    }
    let (host, all) = (shapes(), exec.upload(&shapes())?);
    exec.batch(|exec| {
        for wanted in [(1, Shape::Disc(0.0)), (1, Shape::Disc(1.5)), (2, Shape::Empty)] {
            check(exec, op!(|seed| run(all, wanted, seed)), |seed| run(&host, wanted, seed))?;
        }
        Ok(())
    })
}

fn in_a_scan<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn latest(earlier: Shape, later: Shape) -> Shape {
        if let Shape::Empty = later { earlier } else { later }
    }
    let items = shapes().repeat(5);
    check_exact(exec, &items, Shape::Empty, op!(latest), latest)?;
    let kept = exec.filter(&exec.upload(&items)?, op!(|shape| shape != Shape::Empty))?;
    assert_same(
        &kept.to_vec()?,
        &Vec::from_iter(items.into_iter().filter(|&shape| shape != Shape::Empty)),
    );
    Ok(())
}
