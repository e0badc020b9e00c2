//! Slices and arrays.

pub use std::array::from_fn;
use std::cmp::Ordering;

use impel_macros::twins;

use super::intrinsic::order;
use crate::element::DeviceValue;
use crate::element::relation::{Compare, which};

#[twins]
pub fn from_fn<T: DeviceValue, const N: usize, F: FnMut(usize) -> T>(mut item: F) -> [T; N] {
    let items: [T; N];
    for index in 0..N {
        items[index] = item(index);
    }
    items
}

#[twins]
pub trait Arrays<T: DeviceValue, const N: usize> {
    fn map<F: FnMut(T) -> U, U: DeviceValue>(self: [T; N], mut change: F) -> [U; N] {
        from_fn(|index| change(self[index]))
    }
}

impl<T: DeviceValue, const N: usize> Arrays<T, N> for [T; N] {}

#[twins]
pub trait Slices<T: DeviceValue> {
    fn get(self: &[T], index: usize) -> Option<&T> {
        if index < self.len() { Some(&self[index]) } else { None }
    }

    fn first(self: &[T]) -> Option<&T> {
        self.get(0)
    }

    fn last(self: &[T]) -> Option<&T> {
        self.get(self.len().wrapping_sub(1))
    }

    fn contains(self: &[T], wanted: &T) -> bool
    where
        T: DeviceValue<Peeled: Compare<which::PartialEq>> + PartialEq,
    {
        self.iter().any(|item| item == wanted)
    }

    // Which of several equal items is found depends on the order of the probes. This is the standard library's.
    fn binary_search_by<F: FnMut(&T) -> Ordering>(
        self: &[T],
        mut compare: F,
    ) -> Result<usize, usize> {
        let (mut start, mut len) = (0, self.len());
        if len == 0 {
            return Err(0);
        }
        while len > 1 {
            let middle = start + len / 2;
            start = if compare(&self[middle]) == Ordering::Greater { start } else { middle };
            len -= len / 2;
        }
        match compare(&self[start]) {
            Ordering::Less => Err(start + 1),
            Ordering::Equal => Ok(start),
            Ordering::Greater => Err(start),
        }
    }

    fn binary_search(self: &[T], wanted: &T) -> Result<usize, usize>
    where
        T: Compare<which::Ord>,
    {
        self.binary_search_by(|item| order::<which::Ord, T>(item, wanted).cmp(&0))
    }

    fn partition_point<F: FnMut(&T) -> bool>(self: &[T], mut is_before: F) -> usize {
        let found =
            self.binary_search_by(
                |item| if is_before(item) { Ordering::Less } else { Ordering::Greater },
            );
        found.unwrap_or_else(|index| index)
    }
}

impl<T: DeviceValue> Slices<T> for [T] {}
impl<T: DeviceValue, const N: usize> Slices<T> for [T; N] {}
