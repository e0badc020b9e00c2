//! Whole programs, as `program_peers.cu` has them by hand, and for the CPU in plain rayon.

#[expect(dead_code, reason = "the example has a `main` of its own")]
#[path = "../../examples/conjugate_gradients.rs"]
mod conjugate_gradients;

use conjugate_gradients::{Matrix, Solver, poisson};
use impel::Result;
use impel::prelude::*;
use rayon::prelude::*;

use crate::workloads::data::{checksum, float_bits, floats, mix, unit};
use crate::workloads::{Timer, Workload};
use crate::{GPU, Method};

const STEPS: usize = 100;
const WHOLE: Method = Method { repeats_when_small: 21, repeats: 21, ..GPU };
const EACH_STEP: Method = Method { parts: STEPS, ..WHOLE };

pub struct Program<P> {
    pub name: &'static str,
    pub log2_n: u32,
    pub method: Method,
    pub workload: Workload<P>,
    /// Those that have one are timed on the CPU too.
    pub rayon: Option<fn(usize, Timer) -> Result<()>>,
}

pub fn all<P: ExecutionPolicy>() -> Vec<Program<P>> {
    let program =
        |name, log2_n, method, workload, rayon| Program { name, log2_n, method, workload, rayon };
    vec![
        program(
            "empty_call",
            0,
            Method { repeats_when_small: 1001, ..WHOLE },
            empty_call as Workload<P>,
            None,
        ),
        program("cg_f64", 14, EACH_STEP, solve, Some(solve_by_rayon)),
        program("cg_f64", 20, EACH_STEP, solve, Some(solve_by_rayon)),
        program("group_by", 24, WHOLE, group_by, Some(group_by_rayon)),
        program("column_loop", 26, WHOLE, column_loop, None),
        program("saxpy_in_place_f32", 28, WHOLE, saxpy_in_place, None),
        program("reduce_wide_f64", 24, WHOLE, reduce_wide, None),
        program("reduce_wide_36", 24, WHOLE, reduce_one_hot, None),
    ]
}

fn digest(sums: &[f64]) -> u64 {
    sums.iter().fold(0, |digest, sum| mix(digest as usize >> 1) ^ sum.to_bits())
}

fn empty_call<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let mut one = exec.vector(len)?;
    time.run(|| exec.fill(&mut one, 1u32))?;
    one.get(0).map(u64::from)
}

fn solve<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (matrix, mut solver) = (poisson(exec, len.isqrt() as u32)?, Solver::new(exec, len)?);
    time.run(|| solver.solve(exec, &matrix, STEPS).map(drop))?;
    Ok(digest(&solver.x.into_vec()?))
}

/// The fewest rows that one of rayon's jobs takes.
const GRAIN: usize = 1024;

fn solve_by_rayon(len: usize, time: Timer) -> Result<()> {
    let Matrix { offsets, columns, entries } = poisson(&Seq, len.isqrt() as u32)?;
    let (offsets, columns, entries) = (offsets.as_slice(), columns.as_slice(), entries.as_slice());
    let [mut x, mut r, mut p, mut q] = [(); 4].map(|()| vec![0.0; len]);
    time.run(|| {
        (&mut x, &mut r, &mut p)
            .into_par_iter()
            .with_min_len(GRAIN)
            .for_each(|(x, r, p)| (*x, *r, *p) = (0.0, 1.0, 1.0));
        let mut rr = len as f64;
        for _ in 0..STEPS {
            let multiply = |(ends, own, q): (&[u32], &f64, &mut f64)| {
                let row = ends[0] as usize..ends[1] as usize;
                *q = entries[row.clone()]
                    .iter()
                    .zip(&columns[row])
                    .map(|(a, &at)| a * p[at as usize])
                    .sum();
                *q * own
            };
            let pq: f64 = (offsets.par_windows(2), &p, &mut q)
                .into_par_iter()
                .with_min_len(GRAIN)
                .map(multiply)
                .sum();
            let alpha = rr / pq;
            let advance = |(p, q, x, r): (&f64, &f64, &mut f64, &mut f64)| {
                *x += alpha * p;
                *r -= alpha * q;
                *r * *r
            };
            let next_rr: f64 =
                (&p, &q, &mut x, &mut r).into_par_iter().with_min_len(GRAIN).map(advance).sum();
            let beta = next_rr / std::mem::replace(&mut rr, next_rr);
            (&r, &mut p).into_par_iter().with_min_len(GRAIN).for_each(|(r, p)| *p = r + beta * *p);
        }
        Ok(())
    })
}

/// The columns of TPC-H's `lineitem` that its first query reads.
struct Table<S: System> {
    day: Vector<u32, S>,
    flag: Vector<u8, S>,
    status: Vector<u8, S>,
    quantity: Vector<f64, S>,
    price: Vector<f64, S>,
    discount: Vector<f64, S>,
    tax: Vector<f64, S>,
}

const LAST_DAY: u32 = 2450;
type Sums = [[f64; 6]; 6];

fn table<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Table<P::System>> {
    let column = |column: usize, kinds: u64| {
        counting(0..len).map(op!(|row: usize| (mix(7 * row + column) % kinds) as u32))
    };
    let bytes = |at, kinds| exec.collect(column(at, kinds).map(op!(|x: u32| x as u8)));
    let floats =
        |at, kinds, scale: f64| exec.collect(column(at, kinds).map(op!(|x: u32| x as f64 * scale)));
    Ok(Table {
        day: exec.collect(column(0, 2500))?,
        flag: bytes(1, 3)?,
        status: bytes(2, 2)?,
        quantity: floats(3, 50, 1.0)?,
        price: floats(4, 10_000_000, 0.01)?,
        discount: floats(5, 11, 0.01)?,
        tax: floats(6, 9, 0.01)?,
    })
}

#[device]
fn terms(quantity: f64, price: f64, discount: f64, tax: f64) -> [f64; 6] {
    let net = price * (1.0 - discount);
    [quantity, price, net, net * (1.0 + tax), discount, 1.0]
}

fn group_by<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let Table { day, flag, status, quantity, price, discount, tax } = table(exec, len)?;
    let (mut sums, mut found) = (exec.vector(6)?, Vec::new());
    let rows =
        zip((&quantity, &price, &discount, &tax))
            .map(op!(|(quantity, price, discount, tax)| terms(quantity, price, discount, tax)));
    let groups = zip((&flag, &status)).map(op!(|(flag, status)| flag as u32 * 2 + status as u32));
    let is_shipped = day.map(op!(|day| day <= LAST_DAY));
    time.run(|| {
        exec.fill(&mut sums, [0.0; 6])?;
        exec.scatter_reduce_if(rows, groups, is_shipped, &mut sums, Plus)?;
        sums.to_vec().map(|sums| found = sums)
    })?;
    Ok(digest(found.as_flattened()))
}

/// The sums of `group_by` as one reduction, of items that are zero but in their row's group.
fn reduce_one_hot<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (Table { day, flag, status, quantity, price, discount, tax }, mut sums) =
        (table(exec, len)?, Sums::default());
    time.run(|| {
        let rows = zip((&day, &flag, &status, &quantity, &price, &discount, &tax));
        let in_its_group = op!(|(day, flag, status, quantity, price, discount, tax)| {
            let mut sums = [[0.0; 6]; 6];
            if day <= LAST_DAY {
                sums[flag as usize * 2 + status as usize] = terms(quantity, price, discount, tax);
            }
            sums
        });
        exec.reduce(rows.map(in_its_group), Sums::default(), Plus).map(|total| sums = total)
    })?;
    Ok(digest(sums.as_flattened()))
}

fn group_by_rayon(len: usize, time: Timer) -> Result<()> {
    let Table { day, flag, status, quantity, price, discount, tax } = table(&Par::new(), len)?;
    let add = |sums: &mut [f64], terms: &[f64]| {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term)
    };
    let (day, flag, status) = (day.as_slice(), flag.as_slice(), status.as_slice());
    let [quantity, price, discount, tax] =
        [&quantity, &price, &discount, &tax].map(Vector::as_slice);
    let sum_chunk = |first: usize| {
        let mut sums = Sums::default();
        for at in (first..len.min(first + 16 * GRAIN)).filter(|&at| day[at] <= LAST_DAY) {
            let group = usize::from(flag[at] * 2 + status[at]);
            add(&mut sums[group], &terms(quantity[at], price[at], discount[at], tax[at]));
        }
        sums
    };
    time.run(|| {
        let chunks = (0..len).into_par_iter().step_by(16 * GRAIN).map(sum_chunk);
        std::hint::black_box(chunks.reduce(Sums::default, |mut sums, more| {
            add(sums.as_flattened_mut(), more.as_flattened());
            sums
        }));
        Ok(())
    })
}

fn column_loop<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let side = len.isqrt();
    let (x, mut sums) = (floats(exec, len)?, exec.vector(side)?);
    let column_sum = op!(|column: usize| {
        let mut sum = 0.0;
        for row in 0..side {
            sum += x[row * side + column];
        }
        sum
    });
    time.run(|| exec.transform(counting(0..side), &mut sums, column_sum))?;
    checksum(exec, &sums, op!(float_bits))
}

fn saxpy_in_place<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let (x, mut y, a) = (floats(exec, len)?, exec.vector(len)?, 2.0);
    time.run_restoring(
        &mut y,
        |y| exec.copy(x.rev(), y),
        |y| exec.update(&x, y, op!(|x, y| a * x + y)),
    )?;
    checksum(exec, &y, op!(float_bits))
}

/// The moments of a cloud of points.
fn reduce_wide<P: ExecutionPolicy>(exec: &P, len: usize, time: Timer) -> Result<u64> {
    let axis = |axis: usize| {
        exec.collect(counting(0..len).map(op!(|at: usize| unit(3 * at + axis) as f64)))
    };
    let (x, y, z, mut sums) = (axis(0)?, axis(1)?, axis(2)?, [0.0; 6]);
    let products =
        zip((&x, &y, &z)).map(op!(|(x, y, z)| [x * x, y * y, z * z, x * y, x * z, y * z]));
    time.run(|| exec.reduce(products, [0.0; 6], Plus).map(|total| sums = total))?;
    Ok(digest(&sums))
}
