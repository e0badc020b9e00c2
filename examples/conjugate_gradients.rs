//! Solves Poisson's equation on a square by conjugate gradients. Each step is four short calls. Its dot
//! products stay on the device, so within a batch no call waits for another.

use impel::Result;
use impel::prelude::*;

/// A sparse matrix in CSR form.
pub(crate) struct Matrix<S: System> {
    pub(crate) offsets: Vector<u32, S>,
    pub(crate) columns: Vector<u32, S>,
    pub(crate) entries: Vector<f64, S>,
}

/// The five-point Laplacian of a square grid.
pub(crate) fn poisson<P: ExecutionPolicy>(exec: &P, side: u32) -> Result<Matrix<P::System>> {
    let (mut offsets, mut columns, mut entries) = (vec![0], Vec::new(), Vec::new());
    for at in 0..side * side {
        let (row, column) = (at / side, at % side);
        let neighbours = [
            (row > 0, -(side as i32)),
            (column > 0, -1),
            (true, 0),
            (column + 1 < side, 1),
            (row + 1 < side, side as i32),
        ];
        for (_, step) in neighbours.into_iter().filter(|&(exists, _)| exists) {
            columns.push(at.wrapping_add_signed(step));
            entries.push(if step == 0 { 4.0 } else { -1.0 });
        }
        offsets.push(columns.len() as u32);
    }
    Ok(Matrix {
        offsets: exec.adopt(offsets)?,
        columns: exec.adopt(columns)?,
        entries: exec.adopt(entries)?,
    })
}

pub(crate) struct Solver<S: System> {
    /// The solution, the residual, the direction, and the matrix times that.
    pub(crate) x: Vector<f64, S>,
    r: Vector<f64, S>,
    p: Vector<f64, S>,
    q: Vector<f64, S>,
    /// These have one item each: how far a step goes, how much of its direction the next one keeps, and
    /// the residual's square before and after it.
    alpha: Vector<f64, S>,
    beta: Vector<f64, S>,
    rr: Vector<f64, S>,
    next_rr: Vector<f64, S>,
}

impl<S: System> Solver<S> {
    pub(crate) fn new(exec: &impl ExecutionPolicy<System = S>, len: usize) -> Result<Self> {
        let (long, one) = (|| exec.vector(len), || exec.vector(1));
        let (x, r, p, q) = (long()?, long()?, long()?, long()?);
        Ok(Self { x, r, p, q, alpha: one()?, beta: one()?, rr: one()?, next_rr: one()? })
    }

    /// Takes some steps towards the `x` for which `matrix * x` is all ones, and gives the residual's square.
    pub(crate) fn solve(
        &mut self,
        exec: &impl ExecutionPolicy<System = S>,
        matrix: &Matrix<S>,
        steps: usize,
    ) -> Result<f64> {
        exec.batch(|exec| {
            exec.fill(zip((&mut self.x, &mut self.r, &mut self.p)), (0.0, 1.0, 1.0))?;
            exec.fill(&mut self.rr, self.x.len() as f64)?;
            (0..steps).try_for_each(|_| self.step(exec, matrix))?;
            self.rr.get(0)
        })
    }

    fn step(
        &mut self,
        exec: &impl ExecutionPolicy<System = S>,
        Matrix { offsets, columns, entries }: &Matrix<S>,
    ) -> Result<()> {
        let Self { x, r, p, q, alpha, beta, rr, next_rr } = self;
        let row_times_p = op!(|(start, end): (u32, u32)| {
            let mut sum = 0.0;
            for k in start as usize..end as usize {
                sum += entries[k] * p[columns[k] as usize];
            }
            sum
        });
        exec.transform(offsets.pairs(), &mut *q, row_times_p)?;
        let pq = zip((&*p, &*q)).map(op!(|(p, q)| p * q));
        exec.reduce_into(pq, alpha.map_output(op!(|pq: f64| rr[0] / pq)), 0.0, Plus)?;

        // The new residual is at first only a view, so that one pass can then change all three vectors.
        let next_r = zip((&*q, &*r)).map(op!(|(q, r)| r - alpha[0] * q));
        let outputs =
            zip((&mut *next_rr, &mut *beta)).map_output(op!(|sum: f64| (sum, sum / rr[0])));
        exec.reduce_into(next_r.map(op!(|r| r * r)), outputs, 0.0, Plus)?;
        let advance = op!(|(q, x, r, p): (f64, &mut f64, &mut f64, &mut f64)| {
            *x += alpha[0] * *p;
            *r -= alpha[0] * q;
            *p = *r + beta[0] * *p;
        });
        exec.for_each(zip((&*q, x, r, p)), advance)?;
        std::mem::swap(rr, next_rr);
        Ok(())
    }
}

fn main() -> Result<()> {
    const SIDE: usize = 101;
    let exec = Auto::new()?;
    let mut solver = Solver::new(&exec, SIDE * SIDE)?;
    let residual = solver.solve(&exec, &poisson(&exec, SIDE as u32)?, 200)?.sqrt();
    let centre = solver.x.get(SIDE * SIDE / 2)? / (SIDE + 1).pow(2) as f64;
    println!("on {}: {centre:.6} at the centre, with a residual of {residual:.1e}", exec.name());
    Ok(())
}

#[test]
fn agrees_with_a_loop() -> Result<()> {
    const SIDE: usize = 70;
    let multiply = |p: &[f64]| {
        let at = |row: usize, column: usize| {
            if row < SIDE && column < SIDE { p[row * SIDE + column] } else { 0.0 }
        };
        let around = |r: usize, c: usize| {
            at(r.wrapping_sub(1), c) + at(r + 1, c) + at(r, c.wrapping_sub(1)) + at(r, c + 1)
        };
        Vec::from_iter((0..p.len()).map(|i| 4.0 * p[i] - around(i / SIDE, i % SIDE)))
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let [mut x, mut r, mut p] = [0.0, 1.0, 1.0].map(|value| vec![value; SIDE * SIDE]);
    for _ in 0..40 {
        let (q, rr) = (multiply(&p), dot(&r, &r));
        let alpha = rr / dot(&p, &q);
        (0..x.len()).for_each(|i| (x[i], r[i]) = (x[i] + alpha * p[i], r[i] - alpha * q[i]));
        let beta = dot(&r, &r) / rr;
        (0..x.len()).for_each(|i| p[i] = r[i] + beta * p[i]);
    }

    fn solution(exec: &impl ExecutionPolicy) -> Result<Vec<f64>> {
        let mut solver = Solver::new(exec, SIDE * SIDE)?;
        solver.solve(exec, &poisson(exec, SIDE as u32)?, 40).and(solver.x.into_vec())
    }
    let found = solution(&Auto::new()?)?;
    assert!(found.iter().zip(x).all(|(found, x)| (found / x - 1.0).abs() < 1e-9));
    assert_eq!(found, solution(&Seq)?);
    main()
}
