//! Calls in a batch give what they give outside one.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::kinds::{Kind, Words};
use crate::support::{assert_holds, capped, mix};

cases![
    random_programs_give_the_same_bits,
    batches_nest_and_mix_with_other_policies,
    the_first_error_is_given,
    a_panic_leaves_the_vectors_and_the_policy_usable,
    each_threads_batch_keeps_its_own_error,
];

const VECTORS: usize = 4;

/// What a random program works on.
struct Machine<S: System> {
    vectors: [Vector<u32, S>; VECTORS],
    total: Vector<u32, S>,
    /// The values that have reached the host.
    heard: Vec<usize>,
}

impl<S: System> Machine<S> {
    fn new(exec: &impl ExecutionPolicy<System = S>) -> Result<Self> {
        let [a, b, c, d] =
            [1, 300, 5000, 20_011].map(|len| exec.upload(&Words::random(capped(len))));
        Ok(Self { vectors: [a?, b?, c?, d?], total: exec.vector(1)?, heard: Vec::new() })
    }

    /// Kinds from `STEADY` on wait, or make, drop or resize a vector.
    const STEADY: u64 = 7;
    const KINDS: u64 = 13;

    fn step(
        &mut self,
        exec: &impl ExecutionPolicy<System = S>,
        kind: u64,
        bits: u64,
    ) -> Result<()> {
        let (first, other) = (bits as usize % VECTORS, 1 + (bits >> 8) as usize % (VECTORS - 1));
        let [a, b] =
            self.vectors.get_disjoint_mut([first, (first + other) % VECTORS]).expect("they differ");
        let (total, both, word) = (&mut self.total, a.len().min(b.len()), (bits >> 32) as u32);
        let new_len = 1 + word as usize % capped([40, 3000, 30_000][(bits >> 16) as usize % 3]);
        match kind {
            0 => exec.update(Vector::slice(b, ..both), a.slice_mut(..both), Plus),
            1 => exec.inclusive_scan_in_place(a, Plus),
            2 => exec.reduce_into(&*a, total, word, Plus),
            3 => exec.for_each(a, op!(|x| *x = x.rotate_left(5) ^ total[0] ^ word)),
            4 => exec.copy(Vector::slice(b, ..both), a.slice_mut(..both)),
            5 => exec.scatter_reduce(&*b, (&*b).map(op!(|x: u32| x as usize % both)), a, Plus),
            6 => {
                let sums = a.atomic();
                let add = op!(|x: u32| {
                    sums[x as usize % sums.len()].fetch_xor(x, Relaxed);
                });
                exec.for_each(&*b, add)
            }
            7 => exec.sort(a),
            8 => exec.count_if(&*a, Words::has_odd_key()).map(|count| self.heard.push(count)),
            9 => total.get(0).map(|total| self.heard.push(total as usize)),
            10 => exec.upload(&Words::random(new_len)).map(|new| *a = new),
            11 => a.resize(new_len, word),
            _ => {
                // It is dropped while calls that use it may be yet to run.
                let mut passing = exec.vector(a.len())?;
                exec.update(&*a, &mut passing, Plus)?;
                exec.update(&passing, a, Plus)
            }
        }
    }

    /// Each loop's body comes often enough for a backend to learn it, and returns after changes.
    fn run<P: ExecutionPolicy<System = S>>(
        exec: &P,
        seed: u64,
        batches: bool,
    ) -> Result<impl PartialEq> {
        let mut machine = Self::new(exec)?;
        let kinds = if seed.is_multiple_of(2) { Self::STEADY } else { Self::KINDS };
        let body = Vec::from_iter((0..4 + seed % 5).map(|at| mix(seed << 8 | at)));
        for round in 0..6 {
            let mut repeat = |exec: &P| {
                let mut steps =
                    body.iter().cycle().take(if round == 4 { 130 } else { 2 * body.len() });
                steps.try_for_each(|&bits| machine.step(exec, mix(bits) % kinds, bits))
            };
            if batches { exec.batch(repeat) } else { repeat(exec) }?;
            if round == 2 {
                machine.step(exec, 10 + seed / 2 % 3, mix(!seed))?;
            }
        }
        let contents = machine.vectors.iter().map(Vector::to_vec).collect::<Result<Vec<_>>>()?;
        Ok((contents, machine.total.get(0)?, machine.heard))
    }
}

fn random_programs_give_the_same_bits<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for seed in 0..10 {
        assert!(Machine::run(exec, seed, true)? == Machine::run(exec, seed, false)?, "seed {seed}");
    }
    Ok(())
}

fn batches_nest_and_mix_with_other_policies<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut data, mut kept) = (exec.upload(&[1u32; 4])?, None);
    let mut scan = |exec: &P| exec.inclusive_scan_in_place(&mut data, Plus);
    exec.batch(|outer| {
        scan(outer)?;
        outer.batch(&mut scan)?;
        scan(outer)?;
        scan(exec)?;
        scan(outer)?;
        exec.batch(&mut scan)?;
        kept = Some(outer.clone());
        std::thread::scope(|scope| scope.spawn(|| scan(outer)).join().expect("the thread panicked"))
    })?;
    scan(&kept.expect("the closure has run"))?;
    assert_holds(&data, &[1, 9, 45, 165])
}

/// Fails, at once or later, if there is an index past 1.
fn look_up<P: ExecutionPolicy>(exec: &P, indices: &Vector<u8, P::System>) -> Result<()> {
    exec.reduce_into(gather(&exec.upload(&[1u32, 2])?, indices), &mut exec.vector(1)?, 0, Plus)
}

fn the_first_error_is_given<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (good, bad, worse) = (exec.upload(&[0, 1])?, exec.upload(&[0, 7])?, exec.upload(&[9, 0])?);
    let (mut data, mut out) = (exec.upload(&[1u32, 2])?, exec.vector::<u32>(2)?);
    // Often enough for a backend to learn the sequence.
    for _ in 0..4 {
        let outcome = exec.batch(|exec| {
            [&good, &good, &bad, &worse]
                .into_iter()
                .try_for_each(|indices| exec.copy(gather(&data, indices), &mut out))?;
            Err::<(), _>(Error::TooLong)
        });
        assert_eq!(outcome, Err(Error::IndexOutOfRange { index: 7, len: 2 }));
    }
    // The calls before the closure's own error are done.
    let outcome = exec.batch(|exec| {
        exec.inclusive_scan_in_place(&mut data, Plus).and(Err::<(), _>(Error::TooLong))
    });
    assert_eq!(outcome, Err(Error::TooLong));
    assert_holds(&data, &[1, 3]).and(look_up(exec, &good))
}

fn a_panic_leaves_the_vectors_and_the_policy_usable<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut data, bad) = (exec.upload(&[1u32, 1, 1])?, exec.upload(&[7])?);
    let unwound = catch_unwind(AssertUnwindSafe(|| {
        exec.batch(|exec| -> Result<()> {
            exec.inclusive_scan_in_place(&mut data, Plus)?;
            let _unheard = look_up(exec, &bad);
            resume_unwind(Box::new(()))
        })
    }));
    assert!(unwound.is_err());
    exec.batch(|exec| exec.inclusive_scan_in_place(&mut data, Plus))?;
    assert_holds(&data, &[1, 3, 6])
}

fn each_threads_batch_keeps_its_own_error<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let failures = |index| {
        let indices = exec.upload(&[index])?;
        Result::<_>::Ok(
            (0..100).filter(|_| exec.batch(|exec| look_up(exec, &indices)).is_err()).count(),
        )
    };
    std::thread::scope(|scope| {
        let bad = scope.spawn(|| failures(7));
        assert_eq!((failures(1)?, bad.join().expect("the thread panicked")?), (0, 100));
        Ok(())
    })
}
