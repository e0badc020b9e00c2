//! The families that move or compare items, over random items of 1 to 256 bytes. The twin has items of 8 bytes, and
//! no row has more items or more bytes than it.

use std::time::Duration;

use impel::Result;
use impel::prelude::*;

use super::report;
use crate::is_chosen;
use crate::workloads::Step;
use crate::workloads::data::mix;

const FAMILIES: [&str; 7] = ["reverse", "reduce", "scan", "copy_if", "unique", "sort", "merge"];

type Twins = [Option<Duration>; FAMILIES.len()];

pub fn time<P: ExecutionPolicy>(exec: &P, len: usize, only: &str) -> Result<()> {
    let mut twins = Twins::default();
    macro_rules! items {
        ($([$T:ty; $N:literal])+) => {
            let names = [$(concat!($N, "x", stringify!($T))),+];
            let is_wanted = |family: &str, name: &str| is_chosen(&format!("{family}/{name}"), only);
            let is_timed = |family: &str, name: &str| {
                is_wanted(family, name) || name == names[0] && names.iter().any(|it| is_wanted(family, it))
            };
            $(
                let random = op!(|at: usize| {
                    let mut item = [0 as $T; $N];
                    for part in 0..$N {
                        item[part] = mix(at * $N + part) as $T;
                    }
                    item
                });
                let items = counting(0..len * 8 / size_of::<[$T; $N]>().max(8)).map(random);
                time_items(exec, concat!($N, "x", stringify!($T)), (items, op!(|item: [$T; $N]| item[0] & 1 == 1)), &is_timed, &mut twins)?;
            )+
        };
    }
    items!([u64; 1] [u8; 1] [u8; 3] [u32; 3] [u8; 16] [u8; 31] [u64; 8] [u64; 16] [u64; 32]);
    Ok(())
}

fn time_items<P: ExecutionPolicy, T: Ordered + PartialEq>(
    exec: &P,
    name: &str,
    (items, is_odd): (
        impl Input<P::System, Item = T>,
        impl OpOn<P::System, (T,), Output = bool> + Copy,
    ),
    is_timed: &dyn Fn(&str, &str) -> bool,
    twins: &mut Twins,
) -> Result<()> {
    let x = exec.collect(items)?;
    let (len, mut data, mut out) = (x.len(), exec.collect(&x)?, exec.vector(x.len())?);
    for (family, twin) in FAMILIES.into_iter().zip(twins) {
        if !is_timed(family, name) {
            continue;
        }
        if family == "merge" {
            exec.copy(&x, &mut data)?;
            exec.sort(data.slice_mut(..len / 2)).and(exec.sort(data.slice_mut(len / 2..)))?;
        }
        report((family, name, len), twin, &mut |step| match (step, family) {
            (Step::Restore, "sort") => exec.copy(&x, &mut data),
            (Step::Restore, _) => Ok(()),
            (_, "reverse") => exec.copy(x.rev(), &mut out),
            (_, "reduce") => exec.reduce(&x, x.get(0)?, Max).map(drop),
            (_, "scan") => exec.inclusive_scan(&x, &mut out, Max),
            (_, "copy_if") => exec.copy_if(&x, &mut out, is_odd).map(drop),
            (_, "unique") => exec.unique_copy(&x, &mut out).map(drop),
            (_, "sort") => exec.sort(&mut data),
            _ => exec.merge(data.slice(..len / 2), data.slice(len / 2..), &mut out),
        })?;
    }
    Ok(())
}
