//! Fields and operators that an `op!` takes from around it.

use impel_core::Result;
use impel_core::placeholders::_1;
use impel_core::prelude::*;

use super::{check, seeds};
use crate::support::{assert_holds, assert_same};

cases![fields, fields_of_self, operators, an_elements_own_eval, chosen_references];

#[derive(Clone, Copy, Element)]
struct Line {
    slope: u64,
    start: u64,
}

#[device]
impl Line {
    fn eval(&self, x: u64) -> u64 {
        self.start.wrapping_add(self.slope.wrapping_mul(x))
    }
}

impl Line {
    fn as_operator<S>(&self) -> impl OpOn<S, (u64,), Output = u64> + use<S> {
        op!(|x| self.eval(x) ^ self.slope)
    }
}

struct Table<S: System> {
    name: String,
    values: Vector<u64, S>,
    parts: ((u8, String), Line, Vector<u8, S>),
}

impl<S: System> Table<S> {
    fn scale(&mut self, exec: &impl ExecutionPolicy<System = S>) -> Result<()> {
        exec.transform_in_place(
            &mut self.values,
            op!(|x| x * self.parts.1.slope + u64::from(self.parts.2[0])),
        )
    }
}

fn table<P: ExecutionPolicy>(exec: &P) -> Result<Table<P::System>> {
    let parts = ((0, String::new()), Line { slope: 3, start: 4 }, exec.upload(&[1, 2])?);
    Ok(Table { name: "squares".into(), values: exec.upload(&[0, 1, 4, 9, 16])?, parts })
}

fn fields<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut table, limits) = (table(exec)?, (1u8, 2u8));
    let op = op!(|seed: u64| {
        let item = table.values[seed as usize % table.values.len()] + u64::from(table.parts.2[1]);
        let sum = item + table.parts.1.slope + table.parts.1.eval(item);
        assert!(sum > 0, "{} of {limits:?}, {at}", table.parts.0.0, at = limits.0);
        let table = Line { slope: sum, start: 0 };
        table.slope
    });
    // Only the fields that it names are borrowed.
    table.name.clear();
    check(exec, op, |seed| ((seed % 5).pow(2) + 2) * 4 + 7)
}

fn fields_of_self<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut table = table(exec)?;
    table.scale(exec)?;
    assert_holds(&table.values, &[1, 4, 13, 28, 49])?;
    check(exec, table.parts.1.as_operator(), |seed| table.parts.1.eval(seed) ^ 3)
}

fn operators<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn not<S, T: Element>(
        pred: impl OpOn<S, (T,), Output = bool>,
    ) -> impl OpOn<S, (T,), Output = bool> {
        op!(move |x| !pred.eval((x,)))
    }
    fn cubed<P: ExecutionPolicy>(
        exec: &P,
        times: impl OpOn<P::System, (u64, u64), Output = u64>,
    ) -> Result<()> {
        let offset = 5;
        check(exec, op!(|x| times.eval((times.eval((x, x ^ offset)), x))), |x| {
            x.wrapping_pow(2).wrapping_mul(x ^ 5)
        })?;
        let borrowed = &times;
        check(exec, op!(|x| borrowed.eval((x, 3))), |x| x.wrapping_mul(3))?;
        // It was only borrowed.
        assert_eq!(exec.reduce(counting(1..6u64), 1, times)?, 120);
        Ok(())
    }
    cubed(exec, Times)?;

    let (limits, modulus) = (exec.upload(&[10u64, 200])?, 256);
    let is_inside = op!(|x: u64| (limits[0]..limits[1]).contains(&(x % modulus)));
    let outside = exec.filter(&exec.upload(&seeds())?, not(not(not(is_inside))))?;
    assert_same(
        &outside.to_vec()?,
        &Vec::from_iter(seeds().into_iter().filter(|x| !(10..200).contains(&(x % 256)))),
    );

    let (mut items, halve) = (exec.upload(&[8u32, 20])?, _1 / 2);
    exec.for_each(
        &mut items,
        op!(|x| *x += [*x, 2].iter().map(|&x| halve.eval((x,))).sum::<u32>()),
    )?;
    assert_holds(&items, &[13, 31])
}

fn an_elements_own_eval<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let line = Line { slope: 7, start: 1 };
    let borrowed = &line;
    check(exec, op!(move |x| line.eval(borrowed.eval(x))), |x| line.eval(line.eval(x)))
}

fn chosen_references<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (fallback, steps) = (17u64, std::array::from_fn::<u64, 40, _>(|at| at as u64 * 37 % 41));
    let stored = exec.upload(&steps[..9])?;
    let nearest = op!(|seed: u64| {
        let candidates = if seed % 2 == 0 { &steps[..seed as usize % 41] } else { &stored[..] };
        let mut best = &fallback;
        for step in candidates {
            if *step ^ seed < *best ^ seed {
                best = step;
            }
        }
        *best
    });
    check(exec, nearest, |seed| {
        let len = if seed % 2 == 0 { seed as usize % 41 } else { 9 };
        *steps[..len].iter().chain([&fallback]).min_by_key(|step| *step ^ seed).unwrap()
    })
}
