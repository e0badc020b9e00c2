//! Random programs on a matrix, which a backend and `Seq` run side by side.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;

use impel_core::prelude::*;
use impel_core::random::Philox;
use impel_core::{Error, LimitedResource, Result, math};

const KINDS: u32 = 14;

struct Matrix<S: System> {
    shape: [usize; 2],
    items: Vector<u32, S>,
    /// The values that have reached the host.
    heard: Vec<usize>,
}

impl<S: System> Matrix<S> {
    fn new(exec: &impl ExecutionPolicy<System = S>, seed: u64) -> Result<Self> {
        let mut random = Philox::new(seed, 0);
        // A few are long enough for several tiles and threads.
        let longest = if seed.is_multiple_of(64) { 150 } else { 12 };
        let shape = [(); 2].map(|()| random.range_u32(1..longest) as usize);
        let items = Vec::from_iter((0..shape[0] * shape[1]).map(|_| random.next_u32()));
        Ok(Self { shape, items: exec.adopt(items)?, heard: Vec::new() })
    }

    /// Only the last call that allocates changes the matrix, so a lack of memory must leave it as it was.
    fn step(&mut self, exec: &impl ExecutionPolicy<System = S>, word: u32) -> Result<()> {
        let Self { shape, items, heard } = self;
        let (len, axis) = (items.len(), Axis::new(shape, (word >> 31) as usize));
        let flags = counting(0..len as u32).map(op!(|at: u32| (word >> (at % 32)) & 1 == 1));
        match word % KINDS {
            0 => exec.update(counting(0..len as u32), items, op!(|at, x| x ^ at ^ word)),
            1 => exec.for_each(items, op!(|x| *x = math::exp((*x >> 28) as f32).to_bits() ^ *x)),
            2 => exec.inclusive_scan_along_in_place(items, axis, Plus),
            3 => exec.sort_along(items, axis),
            4 => exec.partition_flagged(items, flags).map(|count| heard.push(count)),
            5 => exec.nth_smallest(&*items, word as usize % len).map(|x| heard.push(x as usize)),
            6 => {
                let kept = exec.remove_flagged(&mut *items, flags)?;
                exec.fill(items.slice_mut(kept..), word)
            }
            7 => {
                let places = counting(0..len).map(op!(|at: usize| at * at % len));
                exec.scatter_reduce_if(constant(word, len), places, flags, items, Plus)
            }
            8 => {
                let mut sums = exec.vector(axis.line_count())?;
                exec.reduce_along(&*items, axis, &mut sums, word, Plus)?;
                exec.update(axis.broadcast(&sums), items, Plus)
            }
            9 => {
                let mut tops = exec.vector(axis.line_count())?;
                exec.top_k_along(&*items, axis, 1, discard(), &mut tops)?;
                exec.update(axis.broadcast(&tops), items, Plus)
            }
            10 => {
                let mut turned = exec.vector(len)?;
                exec.transpose(&*items, *shape, &mut turned)?;
                exec.update(&turned, items, Plus)
            }
            11 => {
                let mut bins = exec.vector::<u32>(len)?;
                let counts = bins.atomic();
                let count = op!(|x: u32| _ = counts[x as usize % len].fetch_add(1, Relaxed));
                exec.for_each(&*items, count)?;
                exec.update(&bins, items, Plus)
            }
            12 => {
                let mut moved = exec.vector::<u32>(len)?;
                // SAFETY: each item has a place to itself.
                let places = unsafe { moved.shared_mut() };
                let shift = op!(|(at, x): (usize, u32)| places.set((at + 1) % len, x));
                exec.for_each((&*items).enumerate(), shift)?;
                exec.update(&moved, items, Plus)
            }
            _ => {
                let mut grown = exec.vector(0)?;
                grown.push(word)?;
                exec.extend(&mut grown, Vector::slice(items, 1..))?;
                grown.shrink_to_fit()?;
                exec.update(&grown, items, Plus)
            }
        }
    }

    /// A call that faults on one item, and writes only to a vector of its own.
    fn fault(&self, exec: &impl ExecutionPolicy<System = S>, word: u32) -> Result<()> {
        let (len, items) = (self.items.len(), &self.items);
        let (mut spoilt, bad) = (exec.vector::<u32>(len)?, word as usize % len);
        let divide = op!(|at: usize, x: u32| x + items[at] / u32::from(at != bad));
        exec.update(counting(0..len), &mut spoilt, divide)
    }
}

/// Whether this is the file whose operator faults.
pub fn is_expected_in(file: &str) -> bool {
    file == file!()
}

/// How many steps some programs took, and how many of the programs ended badly.
#[derive(Debug, Default)]
pub struct Tally {
    pub steps: usize,
    pub refusals: usize,
    pub faults: usize,
}

/// Runs one program, and checks all that it leaves. Each step is one call or a few.
pub fn run<P: ExecutionPolicy>(exec: &P, seed: u64, tally: &mut Tally) -> Result<()> {
    let mut random = Philox::new(seed, 1);
    // Some programs loop, so that a backend can learn their sequence.
    let body = Vec::from_iter((0..random.range_u32(1..8)).map(|_| random.next_u32()));
    let words = body.repeat(random.range_u32(1..5) as usize);
    let [is_batch, is_starved, faults] = [2, 4, 4].map(|odds| random.range_u32(0..odds) == 0);
    let allowed = if is_starved { random.range_u32(0..16) as usize } else { usize::MAX };
    let limited = exec.with_resource(LimitedResource::allocations(exec.resource(), allowed));

    let (mut found, mut done) = (Matrix::new(exec, seed)?, 0);
    let mut steps = |exec: &P| {
        words.iter().try_for_each(|&word| found.step(exec, word).map(|()| done += 1))?;
        if faults { found.fault(exec, words[0]) } else { Ok(()) }
    };
    let policy = if is_starved { &limited } else { exec };
    let program = || if is_batch { policy.batch(steps) } else { steps(policy) };
    let is_fault = match catch_unwind(AssertUnwindSafe(program)) {
        Ok(Err(Error::OutOfMemory { .. })) if is_starved => {
            tally.refusals += 1;
            None
        }
        Ok(Err(Error::Fault { file, .. })) if is_expected_in(file) => Some(true),
        Ok(outcome) => Some(outcome.map(|()| false)?),
        Err(_panic) => Some(true),
    };
    if let Some(is_fault) = is_fault {
        assert_eq!((is_fault, done), (faults, words.len()), "seed {seed}");
        tally.faults += usize::from(is_fault);
    }
    let resource = limited.resource();
    drop(limited);
    assert_eq!(resource.usage().map(|it| it.in_use), Some(0), "seed {seed}");
    tally.steps += done;

    let mut expected = Matrix::new(&Seq, seed)?;
    words[..done].iter().try_for_each(|&word| expected.step(&Seq, word))?;
    assert_eq!(found.heard, expected.heard, "seed {seed}");
    assert!(found.items.into_vec()? == expected.items.into_vec()?, "seed {seed}");
    Ok(())
}
