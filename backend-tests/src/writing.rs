//! `update`, `for_each`, and the handles through which a body writes anywhere.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use impel_core::prelude::*;
use impel_core::view::SharedMut;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Stored, call};
use crate::support::{assert_holds, capped, lengths, mix, random};

cases_of_kinds![
    [updates],
    each_part_arrives_as_it_is_borrowed,
    adaptors_lend_their_items,
    a_wrong_length_changes_nothing,
    each_item_is_visited_once,
    atomic_integers_act_as_on_the_host,
    atomic_floats_keep_subnormals,
    contended_atomics_lose_nothing,
    a_shared_handle_writes_anywhere,
    an_acquire_sees_what_was_released,
];

fn updates<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for len in K::lengths() {
        let (x, mut y) = (K::random(len), K::random(len + 1));
        y.pop();
        let mut data = K::store(exec, &y)?;
        exec.update(K::store(exec, &x)?.input(), data.data(), K::join())?;
        let joined = x.into_iter().zip(y).map(|pair| call(K::join::<Host>(), pair));
        data.assert_starts_with(&Vec::from_iter(joined))?;
    }
    Ok(())
}

fn each_part_arrives_as_it_is_borrowed<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths() {
        let (p, alpha) = (random(len, |bits| bits as i16 as f32 / 7.0), 0.3);
        let (mut x, mut r) = (exec.upload(&p)?, exec.upload(&vec![(7u8, 1u64); len])?);
        let body = op!(|(p, (x, r)): (f32, (&mut f32, &mut (u8, u64)))| {
            *x += alpha * p;
            if p < 0.0 {
                return;
            }
            r.1 += p as u64;
        });
        exec.for_each(zip((&exec.upload(&p)?, zip((&mut x, &mut r)))), body)?;
        assert_holds(&x, &Vec::from_iter(p.iter().map(|p| p + alpha * p)))?;
        assert_holds(&r, &Vec::from_iter(p.iter().map(|&p| (7, 1 + p as u64))))?;
    }
    Ok(())
}

#[device]
fn double(word: &mut u32) {
    *word *= 2;
}

fn adaptors_lend_their_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut y, top, width) = (exec.upload(&[10u32, 20, 30, 40, 50])?, exec.upload(&[1u32, 2])?, 3);
    exec.for_each((&mut y).enumerate(), op!(|(i, y)| *y -= top[i / width]))?;
    assert_holds(&y, &[9, 19, 29, 38, 48])?;
    exec.for_each((&mut y).rev().step_by(2).slice(1..), op!(double))?;
    assert_holds(&y, &[18, 19, 58, 38, 48])
}

fn a_wrong_length_changes_nothing<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (three, mut two) = (exec.upload(&[1u32, 2, 3])?, exec.upload(&[7u32, 8])?);
    let mismatch = Error::LengthMismatch { what: "the output", expected: 3, found: 2 };
    assert_eq!(exec.update(&three, &mut two, Plus), Err(mismatch));
    let outcome = exec.for_each(zip((&three, &mut two)), op!(|(x, y)| *y = x));
    assert!(matches!(outcome, Err(Error::LengthMismatch { .. })), "{outcome:?}");
    assert_holds(&two, &[7, 8])
}

fn each_item_is_visited_once<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in lengths() {
        let mut visits = exec.vector::<u32>(len + 2)?;
        let counts = visits.slice_mut(1..=len).atomic();
        let visit = op!(|at: usize| {
            counts[at].fetch_add(1, Relaxed);
        });
        exec.for_each(counting(0..len), visit)?;
        assert_holds(&visits, &[vec![0], vec![1; len], vec![0]].concat())?;
    }
    Ok(())
}

/// Runs every method on places of one type, and compares with `Seq`, which calls the real ones.
macro_rules! check_integer_methods {
    ($exec:ident, $T:ty) => {{
        fn run<P: ExecutionPolicy>(exec: &P) -> Result<(Vec<$T>, Vec<[$T; 13]>)> {
            let mut numbers = exec.upload(&random(200, |bits| bits as $T))?;
            let (mut seen, places) = (exec.vector(200)?, numbers.atomic());
            let body = op!(|(at, seen): (usize, &mut [$T; 13])| {
                let (place, x) = (&places[at], mix(at as u64) as $T);
                let order = if at % 2 == 0 { Ordering::Relaxed } else { SeqCst };
                seen[0] = place.fetch_add(x, order);
                seen[1] = place.fetch_min(x, Acquire);
                seen[2] = place.fetch_xor(x >> 3, Release);
                seen[3] = place.fetch_max(x, AcqRel);
                seen[4] = place.fetch_sub(x >> 1, Relaxed);
                seen[5] = place.fetch_nand(x, Relaxed);
                seen[6] = place.fetch_or(x >> 9, Relaxed);
                seen[7] = place.fetch_and(!(x << 7), Relaxed);
                seen[8] = place.swap(x & 1, SeqCst);
                match place.compare_exchange(1, x, AcqRel, Acquire) {
                    Ok(old) => seen[9] = old,
                    Err(old) => seen[10] = old + 5,
                }
                seen[11] = place.load(order);
                while let Err(other) = place.compare_exchange_weak(seen[12], 3, Relaxed, Relaxed) {
                    seen[12] = other;
                }
                if at % 3 == 0 {
                    place.store(x, Release);
                }
            });
            exec.for_each((&mut seen).enumerate(), body)?;
            Ok((numbers.to_vec()?, seen.to_vec()?))
        }
        assert_eq!(run($exec)?, run(&Seq)?);
    }};
}

fn atomic_integers_act_as_on_the_host<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    check_integer_methods!(exec, u32);
    check_integer_methods!(exec, i64);
    Ok(())
}

fn atomic_floats_keep_subnormals<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let tiny = f32::from_bits(3);
    let cases = [(tiny, tiny), (tiny, 0.0), (-0.0, 0.0), (0.0, -0.0), (1e-37, -9e-38), (tiny, 1.5)];
    let (mut narrow, mut wide) =
        (exec.upload(&cases.map(|it| it.0))?, exec.upload(&[f64::from_bits(1); 6])?);
    let (mut terms, singles, doubles) =
        (exec.upload(&cases.map(|it| it.1))?, narrow.atomic(), wide.atomic());
    let body = op!(|(at, term): (usize, &mut f32)| {
        *term = singles[at].fetch_add(*term, Relaxed);
        doubles[at].store(doubles[at].load(Acquire) * 2.0, Release);
        doubles[at].fetch_add(5e-324, AcqRel);
    });
    exec.for_each((&mut terms).enumerate(), body)?;
    let bits = |floats: Vec<f32>| Vec::from_iter(floats.into_iter().map(f32::to_bits));
    assert_eq!(bits(narrow.to_vec()?), cases.map(|(old, term)| (old + term).to_bits()));
    assert_eq!(bits(terms.to_vec()?), cases.map(|(old, _)| old.to_bits()));
    assert_holds(&wide, &[f64::from_bits(3); 6])
}

fn contended_atomics_lose_nothing<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let len = capped(100_000);
    let (mut counter, mut total, mut tickets) =
        (exec.vector::<usize>(1)?, exec.vector::<f32>(1)?, exec.vector::<usize>(len)?);
    let (next, sum) = (counter.atomic(), total.atomic());
    let body = op!(|ticket: &mut usize| {
        *ticket = next[0].fetch_add(1, Relaxed);
        sum[0].fetch_add(0.5, Relaxed);
    });
    exec.for_each(&mut tickets, body)?;
    let mut tickets = tickets.to_vec()?;
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(0..len), "a ticket was given twice");
    assert_holds(&total, &[len as f32 / 2.0])
}

fn a_shared_handle_writes_anywhere<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let keys = Vec::from_iter((0..capped(30_000)).map(|at| (at as f64).sqrt() as u16));
    let mut places = exec.vector::<(u8, usize)>(usize::from(keys[keys.len() - 1]) + 1)?;
    let expected =
        (0..places.len()).map(|key| (if key == 0 { 0 } else { places.len() as u8 }, key * key));
    let expected = Vec::from_iter(expected);
    // SAFETY: sorted keys start each run once.
    let starts = unsafe { places.shared_mut() };
    let body = op!(|(at, (a, b)): (usize, (u16, u16))| if a != b {
        starts.set(b as usize, (starts.len() as u8, at + 1))
    });
    exec.for_each(exec.upload(&keys)?.pairs().enumerate(), body)?;
    assert_holds(&places, &expected)
}

/// In a heap, the second child to arrive at a node adds both up and goes on.
#[device]
fn climb(mut node: usize, sums: SharedMut<[u64; 3]>, arrivals: &[AtomicU32]) {
    while node > 1 && arrivals[node / 2].fetch_add(1, AcqRel) == 1 {
        let (left, right) = (sums.get(node & !1), sums.get(node | 1));
        node /= 2;
        sums.set(node, [left[0] + right[0], left[1].max(right[1]), left[2] ^ right[2]]);
    }
}

fn an_acquire_sees_what_was_released<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let leaves = capped(150_001);
    let mut expected =
        [vec![[0; 3]; leaves], random(leaves, |bits| [bits >> 32, bits, bits])].concat();
    let (mut heap, mut counts) = (exec.upload(&expected)?, exec.vector::<u32>(leaves)?);
    for node in (1..leaves).rev() {
        let (left, right) = (expected[2 * node], expected[2 * node + 1]);
        expected[node] = [left[0] + right[0], left[1].max(right[1]), left[2] ^ right[2]];
    }
    // SAFETY: a node is written once, before the release at its parent, and is read after the acquire.
    let (sums, arrivals) = (unsafe { heap.shared_mut() }, counts.atomic());
    exec.for_each(counting(leaves..2 * leaves), op!(|leaf| climb(leaf, sums, arrivals)))?;
    assert_holds(&heap, &expected)
}
