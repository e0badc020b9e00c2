//! The shapes that the cases take, and plain loops from an array to its lines and back.

use std::fmt::Debug;

use impel_core::Result;
use impel_core::prelude::*;

use crate::support::{mix, within_cap};

#[derive(Clone, Debug)]
pub struct Array {
    pub shape: Vec<usize>,
    /// That of the axis.
    pub number: usize,
}

impl Array {
    pub fn new(shape: &[usize], number: usize) -> Self {
        Self { shape: shape.into(), number }
    }

    pub fn axis(&self) -> Axis {
        Axis::new(&self.shape, self.number)
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn line_len(&self) -> usize {
        self.shape[self.number]
    }

    /// The number of lines.
    pub fn count(&self) -> usize {
        self.shape[..self.number].iter().product::<usize>() * self.step()
    }

    pub fn step(&self) -> usize {
        self.shape[self.number + 1..].iter().product()
    }

    pub fn lines<T: Copy>(&self, items: &[T]) -> Vec<Vec<T>> {
        let (len, step) = (self.line_len(), self.step());
        let line = |line: usize| {
            Vec::from_iter((0..len).map(|at| items[(line / step * len + at) * step + line % step]))
        };
        (0..self.count()).map(line).collect()
    }

    /// The array that has these lines, which are all of one length.
    pub fn join<T: Copy>(&self, lines: impl Iterator<Item = Vec<T>>) -> Vec<T> {
        let (lines, mut items) = (Vec::from_iter(lines), Vec::new());
        for matrix in lines.chunks(self.step().max(1)) {
            (0..matrix[0].len()).for_each(|at| items.extend(matrix.iter().map(|line| line[at])));
        }
        items
    }

    /// Checks that each line of the output is what `plain` makes of a copy of the input's.
    #[track_caller]
    pub fn check<T: Copy, R: Copy + PartialEq + Debug>(
        &self,
        input: &[T],
        output: &[R],
        plain: &dyn Fn(Vec<T>) -> Result<Vec<R>>,
    ) {
        let expected = self.join(
            self.lines(input).into_iter().map(|line| plain(line).expect("the plain call works")),
        );
        assert_eq!(output.len(), expected.len(), "{self:?}");
        if let Some(at) =
            output.iter().zip(&expected).position(|(found, expected)| found != expected)
        {
            panic!("item {at} is {:?}, not {:?}, for {self:?}", output[at], expected[at]);
        }
    }
}

fn around(sizes: &[usize]) -> impl Iterator<Item = usize> + Clone {
    sizes.iter().flat_map(|size| [size - 1, *size, size + 1])
}

/// Every axis of shapes of one to four small dimensions, among them 0 and 1.
pub fn small_arrays() -> impl Iterator<Item = Array> {
    let dimension = |seed: u64| [1, 1, 2, 3, 4, 5, 8, 9][mix(seed) as usize % 8];
    let shapes =
        (0..12).map(move |seed| Vec::from_iter((0..=seed % 4).map(|at| dimension(4 * seed + at))));
    let empty = [&[0][..], &[0, 3], &[2, 0, 3], &[2, 3, 1, 0], &[0, 0]].map(Vec::from);
    shapes
        .chain(empty)
        .flat_map(|shape| (0..shape.len()).map(move |number| Array::new(&shape, number)))
}

/// A few of each kind, with several tiles along their lines or across them.
pub fn some_arrays() -> impl Iterator<Item = Array> {
    let shapes = [
        ([701, 3, 1], 1),
        ([50, 48, 1], 1),
        ([2, 17_003, 1], 1),
        ([1, 2500, 3], 1),
        ([2, 150, 35], 1),
        ([2, 3, 1100], 1),
    ];
    shapes
        .into_iter()
        .map(|(shape, number)| Array::new(&shape, number))
        .filter(|it| within_cap(&it.len()))
}

/// Those, and both sides of every size of a tile of 4-byte items, on a GPU and on the host.
pub fn arrays() -> impl Iterator<Item = Array> {
    let rows = around(&[4, 8, 16, 64, 512, 4096, 8192, 65_536]).map(|width| [3, width]);
    let many_rows = around(&[2048, 16_384]).map(|height| [height, 4]);
    let long_rows = [[2, 12 * 8192], [1, 7 * 65_536 + 8 * 1024 + 5]];
    let columns = around(&[256, 2048])
        .zip(around(&[32, 4]))
        .chain(around(&[64]).zip(around(&[1024])))
        .chain(around(&[16_384]).zip([3, 4, 4]))
        .map(<[usize; 2]>::from);
    let long_columns = [[7 * 256 + 3, 17], [65 * 64 + 9, 130], [2, 32_769], [3, 8193]];
    let tiled = rows.chain(many_rows).chain(long_rows).map(|shape| Array::new(&shape, 1));
    let tiled = tiled.chain(columns.chain(long_columns).map(|shape| Array::new(&shape, 0)));
    let batched = [Array::new(&[3, 130, 2, 550], 1), Array::new(&[5, 3, 700, 6], 2)];
    small_arrays()
        .chain(some_arrays())
        .chain(tiled.chain(batched).filter(|it| within_cap(&it.len())))
}
