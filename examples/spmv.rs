//! A sparse matrix in CSR form, times a vector. The products are never stored, and the work is
//! balanced however uneven the rows are.

use impel::Result;
use impel::prelude::*;

struct Csr<S: System> {
    /// Where each row starts, and where the last ends.
    offsets: Vector<u32, S>,
    columns: Vector<u32, S>,
    entries: Vector<f32, S>,
}

fn multiply<P: ExecutionPolicy>(
    exec: &P,
    matrix: &Csr<P::System>,
    x: &Vector<f32, P::System>,
) -> Result<Vector<f32, P::System>> {
    let products = zip((&matrix.entries, gather(x, &matrix.columns))).map(op!(|(a, x)| a * x));
    let mut y = exec.vector(matrix.offsets.len() - 1)?;
    exec.segmented_reduce(products, &matrix.offsets, &mut y, 0.0, Plus)?;
    Ok(y)
}

/// Row `r` has a one in each column that is a multiple of `r + 1`, counting from one.
fn multiples<P: ExecutionPolicy>(exec: &P, size: u32) -> Result<Csr<P::System>> {
    let mut offsets = exec.vector(size as usize + 1)?;
    let len = exec.counts_to_offsets(counting(1..size + 1).map(op!(|n| size / n)), &mut offsets)?;
    let mut columns = exec.vector(len)?;
    let column = op!(|(row, nth): (u32, u32)| (row + 1) * (nth + 1) - 1);
    exec.expand(&offsets, columns.map_output(column))?;
    Ok(Csr { offsets, columns, entries: exec.collect(constant(1.0, len))? })
}

fn main() -> Result<()> {
    const SIZE: u32 = 1_000_000;
    let exec = Auto::new()?;
    let matrix = multiples(&exec, SIZE)?;
    let x = exec.collect(counting(1..SIZE + 1).map(op!(|n| 1.0 / (n as f32 * n as f32))))?;
    let y = multiply(&exec, &matrix, &x)?;
    println!("{} entries, on {}", matrix.entries.len(), exec.name());
    println!("y[0] = {}, and pi^2 / 6 = {}", y.get(0)?, std::f32::consts::PI.powi(2) / 6.0);
    Ok(())
}

#[test]
fn agrees_with_a_loop() -> Result<()> {
    let exec = Auto::new()?;
    for size in [0, 1, 5000] {
        let x = Vec::from_iter((0..size).map(|at| (at * at % 97) as f32));
        let y = multiply(&exec, &multiples(&exec, size as u32)?, &exec.upload(&x)?)?;
        let expected = (0..size).map(|row| x[row..].iter().step_by(row + 1).sum::<f32>());
        assert_eq!(y.to_vec()?, Vec::from_iter(expected));
    }
    main()
}
