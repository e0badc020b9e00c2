//! Many mixed calls on many threads, with batches, failing allocations and faulting operators. Every result must be
//! right, and memory must stay flat. It makes 100,000 steps with `--include-ignored`, and otherwise 5,000.

#[path = "../backends/mod.rs"]
mod backends;
mod memory;
mod program;

use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use impel_core::{ExecutionPolicy, Result};
use impel_cpu::Par;
use libtest_mimic::{Arguments, Failed};
use memory::Held;
use program::Tally;

const THREADS: u64 = 8;
const ROUNDS: u64 = 10;

struct Soak;

impl backends::Cases for Soak {
    fn cases<P: ExecutionPolicy>() -> Vec<backends::Case<P>> {
        vec![("mixed_calls_are_right_and_leave_memory_flat", soak)]
    }
}

fn soak<P: ExecutionPolicy>(exec: &P) -> Result<(), Failed> {
    // The memory is the whole process's.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let steps = if Arguments::from_args().include_ignored { 100_000 } else { 5_000 };

    let work = |number: u64| {
        let (mut tally, mut seeds) = (Tally::default(), number << 32..);
        while tally.steps < steps / (THREADS * ROUNDS) as usize {
            program::run(exec, seeds.next().expect("they have no end"), &mut tally)?;
        }
        Result::<_>::Ok(tally)
    };
    let (mut held, mut all) = (Vec::with_capacity(ROUNDS as usize), Tally::default());
    for round in 0..ROUNDS {
        std::thread::scope(|scope| {
            let numbers = round * THREADS..(round + 1) * THREADS;
            for thread in Vec::from_iter(numbers.map(|number| scope.spawn(move || work(number)))) {
                let Tally { steps, refusals, faults } =
                    thread.join().expect("a thread panicked")?;
                (all.steps, all.refusals, all.faults) =
                    (all.steps + steps, all.refusals + refusals, all.faults + faults);
            }
            Result::<_>::Ok(())
        })?;
        held.push(Held::by(exec));
    }
    println!("{}: {all:?}, holding {held:?}", exec.name());
    assert!(all.refusals > 0 && all.faults > 0, "{all:?}");
    // By then the kernels have been made, and the pools have grown.
    let (settled, last) = (&held[held.len() / 2 - 1], &held[held.len() - 1]);
    assert!(last.is_near(settled), "{held:#?}");
    Ok(())
}

fn main() -> ExitCode {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.payload_as_str() != Some("attempt to divide by zero") {
            report(panic);
        }
    }));
    backends::main::<Soak>(|| backends::trials::<Soak, _>("par", Ok(Par::new())))
}
