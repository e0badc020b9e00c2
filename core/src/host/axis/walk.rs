//! Takes several arrays of one shape through a loop, in the order that suits the shape.

use crate::error::BadIndex;
use crate::view::Lines;

/// An innermost loop of fewer rounds costs more to start than to run.
const MIN_ROUNDS: usize = 16;

/// Where the items of some lines lie. Those of neighbouring columns are adjacent.
#[derive(Clone, Copy)]
pub struct Grid {
    pub first: usize,
    /// The steps to the next matrix, and to the next item of a line.
    pub outer: usize,
    pub along: usize,
}

impl Grid {
    #[inline]
    pub fn of(shape: Lines) -> Self {
        Self { first: 0, outer: shape.len * shape.inner, along: shape.inner }
    }

    #[inline]
    pub fn at(self, [outer, along, column]: [usize; 3]) -> Self {
        Self { first: self.first + outer * self.outer + along * self.along + column, ..self }
    }

    #[inline]
    pub fn skip(self, along: usize) -> Self {
        self.at([0, along, 0])
    }

    #[inline]
    pub fn step_by(self, items: usize) -> Self {
        Self { along: items * self.along, ..self }
    }
}

/// Three loops, from the outermost, each with its rounds and its step in each array.
pub struct Walk<const N: usize> {
    loops: [(usize, [usize; N]); 3],
    firsts: [usize; N],
}

impl<const N: usize> Walk<N> {
    #[inline]
    pub fn new(shape: Lines, grids: [Grid; N]) -> Self {
        let mut loops = [
            (shape.outer, grids.map(|it| it.outer)),
            (shape.len, grids.map(|it| it.along)),
            (shape.inner, [1; N]),
        ];
        // Two loops are one, if the outer goes on where the inner ends.
        for (outer, inner) in [(0, 1), (1, 2), (0, 2)] {
            let ((more, longer), (rounds, steps)) = (loops[outer], loops[inner]);
            if rounds == 1 || longer == steps.map(|step| rounds * step) {
                (loops[outer].0, loops[inner]) =
                    (1, (rounds * more, if rounds == 1 { longer } else { steps }));
            }
        }
        for other in [1, 0] {
            if loops[2].0 < MIN_ROUNDS.min(loops[other].0) {
                loops.swap(other, 2);
            }
        }
        Self { loops, firsts: grids.map(|it| it.first) }
    }

    /// Gives `body` a position in each array, and `gap`. The loops that can be vectorised get theirs as
    /// constants: that over columns, and that over pairs of adjacent items, whose steps are `in_pairs`.
    #[inline(always)]
    pub fn run(
        &self,
        in_pairs: Option<[usize; N]>,
        gap: usize,
        mut body: impl FnMut([usize; N], usize) -> Result<(), BadIndex>,
    ) -> Result<(), BadIndex> {
        let [(matrices, matrix_steps), (rows, row_steps), (rounds, steps)] = self.loops;
        macro_rules! each {
            ($steps:expr, $gap:expr) => {
                for matrix in 0..matrices {
                    for row in 0..rows {
                        let mut at =
                            advanced(advanced(self.firsts, matrix_steps, matrix), row_steps, row);
                        for _ in 0..rounds {
                            body(at, $gap)?;
                            at = advanced(at, $steps, 1);
                        }
                    }
                }
            };
        }
        match in_pairs {
            _ if steps == [1; N] => each!([1; N], gap),
            Some(in_pairs) if steps == in_pairs && gap == 1 => each!(in_pairs, 1),
            _ => each!(steps, gap),
        }
        Ok(())
    }
}

#[inline(always)]
fn advanced<const N: usize>(mut at: [usize; N], steps: [usize; N], times: usize) -> [usize; N] {
    for array in 0..N {
        at[array] = at[array].wrapping_add(steps[array].wrapping_mul(times));
    }
    at
}
