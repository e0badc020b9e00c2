//! Closures within device code.

use impel_core::Result;
use impel_core::prelude::*;

use super::{check, digits, note};

cases![bound_by_let, as_arguments, what_is_captured];

fn bound_by_let<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> (u64, u8, [u8; 8]) {
        let (mut trail, mut bytes) = (seed, digits(seed));
        let at = move |index| digits(seed)[index % 8];
        let find = |wanted: u8| -> Option<usize> {
            for index in 0..8 {
                if at(index) == wanted {
                    return Some(index);
                }
            }
            None
        };
        let after = |wanted| Some(at(find(wanted)? + 1));
        let mut record = |(a, b): (u8, Option<u8>)| note(&mut trail, u64::from(a + b.unwrap_or(9)));
        'outer: for wanted in 0..4 {
            // What a closure names is settled where it is written.
            let seed = wanted;
            record((at(at(usize::from(seed)).into()), after(wanted)));
            if (|| after(3).is_none())() {
                break 'outer;
            }
        }
        let bump = |items: &mut [u8]| items[1] += 10;
        bump(&mut bytes);
        bump(&mut bytes[4..]);
        (trail, (|a: u8, b| a * 2 + b)(bytes[0], 1), bytes)
    }
    agree!(exec, run)
}

fn as_arguments<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    struct Span {
        low: f32,
        high: f32,
    }
    #[device]
    impl Span {
        fn bisect(mut self, is_below: impl Fn(f32) -> bool) -> Self {
            for _ in 0..6 {
                let middle = (self.low + self.high) / 2.0;
                *if is_below(middle) { &mut self.low } else { &mut self.high } = middle;
            }
            self
        }
    }
    #[device]
    fn twice<T, F: Fn(T) -> T>(step: &F, start: T) -> T {
        step(step(start))
    }
    #[device]
    fn four_times<T, F>(start: T, step: F) -> T
    where
        F: Fn(T) -> T,
    {
        twice(&|value| twice(&step, value), start)
    }
    #[device]
    fn each<T>(items: &[T], visit: &mut impl FnMut(usize, &T)) {
        for (index, item) in items.iter().enumerate() {
            visit(index, item);
        }
    }
    #[device]
    fn run(seed: u64) -> (Span, u64, u64) {
        let (square, mut trail) = (f32::from(seed as u8), 0);
        let root = Span { low: 0.0, high: 16.0 }.bisect(|x| x.powi(2) < square);
        let narrowed = four_times(root, |span| Span { low: span.low.max(1.0) / 2.0, ..span });
        each(&digits(seed), &mut |index, digit| note(&mut trail, index as u64 * u64::from(*digit)));
        let mut count = |_, _: &Span| trail ^= 1;
        each(&[root; 3], &mut count);
        (narrowed, four_times(seed, |bits| bits.rotate_left(3) ^ trail), trail)
    }
    agree!(exec, run)
}

/// Rust captures the target of a reference, and moves what is not `Copy`. The variable is then free to change.
fn what_is_captured<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([u8; 6], u64) {
        let (bytes, mut a, mut b, mut trail) = (digits(seed), 0, 0, 0);
        let (mut rest, mut target, mut range) = (&bytes[..], &mut a, 0..bytes[0]);
        let head = || rest[0];
        let mut bump = || *target += 7;
        let total = || {
            let mut total = 0;
            for number in range {
                total += number;
            }
            total
        };
        (rest, target, range) = (&rest[1..], &mut b, 0..20);
        bump();
        *target += range.end;
        for byte in (0..3).map(|at| rest[at]) {
            rest = &rest[1..];
            note(&mut trail, byte.into());
        }
        // Here the variable itself is borrowed.
        let mut next = || {
            let first = [0].map(|at| rest[at]);
            (|| rest = &rest[1..])();
            first[0]
        };
        let taken = next() * 4 + next();
        ([head(), a, b, total(), taken, rest.len() as u8], trail)
    }
    agree!(exec, run)
}
