use std::fmt::Debug;

use impel_core::Result;
use impel_core::prelude::*;

use super::shapes::{Array, arrays, small_arrays, some_arrays};
use crate::order::hash;
use crate::support::{random, shifted, tree_order};

/// The operator as the host has it, and what must agree of a result.
type Reference<T, R> = (fn(T, T) -> T, fn(T) -> R);

/// Checks the reduction and both scans.
fn check_all<P: ExecutionPolicy, T: Element, R: Copy + PartialEq + Debug>(
    exec: &P,
    (array, items): (&Array, &[T]),
    init: T,
    op: impl OpOn<P::System, (T, T), Output = T> + Copy,
    (host, seen): Reference<T, R>,
) -> Result<()> {
    let check = |output: Vec<T>, plain: &dyn Fn(&[T]) -> Vec<T>| {
        let seen = |items: Vec<T>| Vec::from_iter(items.into_iter().map(seen));
        array.check(items, &seen(output), &|line| Ok(seen(plain(&line))));
    };
    let (mut data, mut totals, axis) =
        (exec.upload(items)?, exec.vector(array.count())?, array.axis());
    exec.reduce_along(&data, axis, &mut totals, init, op)?;
    check(totals.into_vec()?, &|line| {
        vec![Seq.reduce(line, init, host).expect("it has the memory")]
    });
    exec.inclusive_scan_along_in_place(&mut data, axis, op)?;
    check(data.into_vec()?, &|line| {
        let mut copy = line.to_vec();
        Seq.inclusive_scan_in_place(&mut copy, host).map(|()| copy).expect("it has the memory")
    });
    let mut data = exec.upload(items)?;
    exec.exclusive_scan_along_in_place(&mut data, axis, init, op)?;
    check(data.into_vec()?, &|line| {
        let mut copy = line.to_vec();
        Seq.exclusive_scan_in_place(&mut copy, init, host)
            .map(|()| copy)
            .expect("it has the memory")
    });
    Ok(())
}

pub fn every_grouping<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    arrays().try_for_each(|array| {
        check_all(
            exec,
            (&array, &random(array.len(), |bits| bits as u32)),
            9,
            op!(hash),
            (hash, |it| it),
        )
    })
}

/// Each is a range of one line's positions. The seed is an empty one.
#[device]
fn join_ranges(left: (u32, u32, u32), right: (u32, u32, u32)) -> (u32, u32, u32) {
    assert!((left.0 == right.0 || left.2 == 0) && left.2 == right.1 && right.1 < right.2);
    (right.0, left.1, right.2)
}

pub fn only_real_operands<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    small_arrays().chain(some_arrays()).try_for_each(|array| {
        let line = |line| Vec::from_iter((0..array.line_len() as u32).map(|at| (line, at, at + 1)));
        let items = array.join((1..=array.count() as u32).map(line));
        check_all(exec, (&array, &items), (0, 0, 0), op!(join_ranges), (join_ranges, |it| it))
    })
}

pub fn special_floats<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const RARE: [f32; 4] = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MAX];
    // A computed NaN's bits are left open.
    let bits = |sum: f32| (!sum.is_nan()).then_some(sum.to_bits());
    small_arrays().chain(some_arrays()).try_for_each(|array| {
        let items = random(array.len(), |bits| match bits as usize % (8 * array.line_len()) {
            rare @ 0..4 => RARE[rare],
            _ => [-0.0, -0.0, 1e-40, bits as f32 / 3e18][(bits >> 62) as usize],
        });
        check_all(exec, (&array, &items), -0.0, Plus, (|a, b| a + b, bits))
    })
}

pub fn narrow_and_wide_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    fn check<P: ExecutionPolicy, T: Element + PartialEq + Debug>(
        exec: &P,
        array: &Array,
        item: fn(u64) -> T,
        (op, host): (impl OpOn<P::System, (T, T), Output = T>, fn(T, T) -> T),
    ) -> Result<()> {
        let (items, mut output) = (random(array.len(), item), exec.vector(array.len())?);
        exec.exclusive_scan_along(&exec.upload(&items)?, array.axis(), &mut output, item(7), op)?;
        array.check(&items, &output.into_vec()?, &|line| {
            Ok(shifted(item(7), &tree_order(&line, Some(item(7)), host)))
        });
        Ok(())
    }
    fn add<const N: usize>(a: [u64; N], b: [u64; N]) -> [u64; N] {
        std::array::from_fn(|at| a[at].wrapping_add(b[at]))
    }
    for array in some_arrays() {
        check(exec, &array, |bits| bits as u8, (Plus, u8::wrapping_add))?;
    }
    // On both sides of the largest that a GPU takes in boxes.
    for array in [Array::new(&[2, 300], 1), Array::new(&[70, 3], 0)] {
        check(exec, &array, |bits| [bits; 32], (Plus, add))?;
        check(exec, &array, |bits| [bits; 33], (Plus, add))?;
    }
    Ok(())
}

/// The input and the output are not aligned, and one runs backwards.
pub fn fused_views<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for array in some_arrays() {
        let (items, shifts) = (
            random(array.len() + 1, |bits| bits as u32),
            random(array.count(), |bits| bits as u32),
        );
        let (input, per_line, axis) = (exec.upload(&items)?, exec.upload(&shifts)?, array.axis());
        let mixed = zip((input.slice(1..), axis.broadcast(&per_line)))
            .map(op!(|(item, shift)| item ^ shift));
        let (mut totals, mut prefixes) = (exec.vector(array.count())?, exec.vector(array.len())?);
        exec.reduce_along(mixed, axis, totals.map_output(op!(|total: u32| !total)), 1, op!(hash))?;
        exec.inclusive_scan_along(mixed, axis, (&mut prefixes).rev(), op!(hash))?;

        let lines = array.lines(&items[1..]).into_iter().zip(shifts);
        let mixed =
            array.join(lines.map(|(line, shift)| line.iter().map(|item| item ^ shift).collect()));
        array.check(&mixed, &totals.into_vec()?, &|line| {
            Ok(vec![!tree_order(&line, Some(1), hash)[line.len() - 1]])
        });
        let prefixes = Vec::from_iter(prefixes.into_vec()?.into_iter().rev());
        array.check(&mixed, &prefixes, &|line| Ok(tree_order(&line, None, hash)));
    }
    Ok(())
}
