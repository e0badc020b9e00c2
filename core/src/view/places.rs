//! From a position in an array to its line and back, with no division.

use impel_macros::own_device as device;

use super::{Lines, View, ViewExt, counting};
use crate::{Element, op};

/// Divides by a multiplication, as in Granlund and Montgomery's "Division by invariant integers".
#[derive(Clone, Copy, Element)]
pub struct Divisor {
    value: usize,
    /// 2^(63 + shift) over the value, rounded up.
    multiplier: u64,
    shift: u32,
}

impl Divisor {
    /// Zero is taken as one.
    pub fn new(value: usize) -> Self {
        let value = value.max(1);
        let shift = value.next_power_of_two().ilog2();
        Self { value, multiplier: (1u128 << (63 + shift)).div_ceil(value as u128) as u64, shift }
    }
}

#[device]
impl Divisor {
    /// The quotient and the remainder of a number below 2^63.
    #[inline(always)]
    pub fn divide(self, number: usize) -> (usize, usize) {
        let quotient =
            (((number << 1) as u128 * self.multiplier as u128) >> 64) as usize >> self.shift;
        (quotient, number - quotient * self.value)
    }
}

/// `Lines` for device code.
#[derive(Clone, Copy, Element)]
pub struct Places {
    len: Divisor,
    inner: Divisor,
}

impl From<Lines> for Places {
    fn from(lines: Lines) -> Self {
        Self { len: Divisor::new(lines.len), inner: Divisor::new(lines.inner) }
    }
}

impl Places {
    /// The matrix of each of `count` positions, how far along its line it lies, and its column.
    ///
    /// Each step is light enough for a GPU to inline it, and all of them together are not.
    #[inline(always)]
    pub fn coordinates(self, count: usize) -> impl View<Item = (usize, usize, usize)> {
        let Self { len, inner } = self;
        let by_row = counting(0..count).map(op!(|at: usize| if inner.value == 1 {
            (at, 0)
        } else {
            inner.divide(at)
        }));
        by_row.map(op!(|(row, column): (usize, usize)| {
            let (matrix, along) = len.divide(row);
            (matrix, along, column)
        }))
    }

    /// The line of each, the step to the next one's line, and how many positions go on by that step.
    #[inline(always)]
    pub fn stretches(self, count: usize) -> impl View<Item = (usize, usize, usize)> {
        let (len, inner) = (self.len, self.inner.value);
        // A stretch is a row of a matrix, or if there is one column, a line.
        let stretch = if inner == 1 { len } else { self.inner };
        let (width, by_row) =
            (stretch.value, counting(0..count).map(op!(|at: usize| stretch.divide(at))));
        by_row.map(op!(|(row, column): (usize, usize)| {
            let line = if inner == 1 { row } else { len.divide(row).0 * inner + column };
            (line, (inner != 1) as usize, width - column)
        }))
    }
}

#[device]
impl Places {
    #[inline(always)]
    pub fn position(self, line: usize, along: usize) -> usize {
        let (matrix, column) = self.inner.divide(line);
        (matrix * self.len.value + along) * self.inner.value + column
    }
}

#[cfg(test)]
mod tests {
    use super::Divisor;

    #[test]
    fn a_divisor_agrees_with_division() {
        let near_powers = (0..=63).flat_map(|bit| [(1usize << bit) - 1, 1 << bit, (1 << bit) + 1]);
        let numbers =
            near_powers.chain((0..40).map(|power| 3usize.pow(power))).filter(|it| it >> 63 == 0);
        for value in numbers.clone().filter(|&value| value > 0) {
            // The error of the multiplier tells most just below a multiple.
            let below_multiples = numbers.clone().map(|it| (it / value * value).saturating_sub(1));
            for number in numbers.clone().chain(below_multiples) {
                assert_eq!(Divisor::new(value).divide(number), (number / value, number % value));
            }
        }
    }
}
