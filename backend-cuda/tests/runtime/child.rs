//! Cases that need a process of their own: this program, started again in a role.

use std::cell::RefCell;
use std::process::{Child, Command, Stdio};

use impel_core::Result;
use impel_core::prelude::*;
use impel_cuda::cudarc_0_19::cudarc::driver::CudaContext;
use impel_cuda::cudarc_0_19::{self};
use impel_cuda::{Cuda, CudaPar};

use crate::emulator::{self, HOPPER};

const ROLE: &str = "IMPEL_TEST_ROLE";

pub fn role() -> Option<String> {
    std::env::var(ROLE).ok()
}

pub fn command(role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(ROLE, role).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// What it printed. It must end well, with nothing on its standard error.
pub fn finish(child: std::io::Result<Child>) -> String {
    let output = child.unwrap().wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Two programs that differ only in the body of a helper.
macro_rules! program {
    ($name:ident, |$x:ident| $body:expr) => {
        mod $name {
            use impel_core::prelude::*;

            #[device]
            fn helper($x: u32) -> u32 {
                $body
            }

            pub fn run(gpu: &impel_cuda::CudaPar) -> impel_core::Result<Vec<u32>> {
                gpu.collect(counting(1..4).map(op!(|x| helper(x))))?.to_vec()
            }
        }
    };
}
program!(add_one, |x| x + 1);
program!(times_ten, |x| x * 10);

pub fn play(role: &str) -> Result<()> {
    // As in a program built to abort, no panic can be caught.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::abort()
    }));
    let gpu = || emulator::policy(HOPPER);
    match role.split(' ').collect::<Vec<_>>()[..] {
        ["start", ref setup @ ..] => try_to_start(setup)?,
        ["probe", library] => {
            // SAFETY: NVIDIA's libraries are sound to load.
            let loads = |file: &String| unsafe { libloading::Library::new(file) }.is_ok();
            println!("{}", cudarc::get_lib_name_candidates(library).iter().any(loads));
        }
        ["pool", name, ref defines @ ..] => {
            emulator::load_driver(defines);
            emulator::load_nvrtc();
            let case = crate::in_programs::pool::CASES.iter().find(|case| case.0 == name);
            case.expect("it is a case").1(&CudaPar::new(0)?).unwrap();
        }
        ["spans"] => crate::spans::print()?,
        ["sum"] => println!("{}", gpu()?.reduce(counting(1..101u32), 0, Plus)?),
        ["add_one"] => println!("{:?}", add_one::run(&gpu()?)?),
        ["times_ten"] => println!("{:?}", times_ten::run(&gpu()?)?),
        ["scale", factor] => {
            let factor: u32 = factor.parse().unwrap();
            println!("{}", gpu()?.collect(constant(2, 1).map(op!(|x: u32| factor * x)))?.get(0)?);
        }
        ["exit_holding_vectors"] => exit_holding_vectors(&gpu()?)?,
        _ => unreachable!("no role `{role}`"),
    }
    Ok(())
}

/// `setup` lists what is installed: `nvrtc`, and `driver` followed by its defines. With `elsewhere`
/// before those, a vector is lent to another context.
fn try_to_start(setup: &[&str]) -> Result<()> {
    if setup.contains(&"nvrtc") {
        emulator::load_nvrtc();
    }
    if let Some(at) = setup.iter().position(|&word| word == "driver") {
        emulator::load_driver(&setup[at + 1..]);
    }
    match CudaPar::new(0) {
        Ok(gpu) if setup.contains(&"elsewhere") => {
            let theirs = CudaContext::new_non_primary(0, 0).unwrap().default_stream();
            println!("{:?}", cudarc_0_19::with_view(&gpu.vector::<u8>(1)?, &theirs, |_| ()));
        }
        Ok(gpu) => println!("{gpu:?} gives {}", gpu.reduce(counting(1..101u32), 0, Plus)?),
        Err(error) => println!("{error}"),
    }
    assert_eq!(Seq.reduce(&[1, 2, 3], 0, Plus)?, 6);
    Ok(())
}

fn exit_holding_vectors(gpu: &CudaPar) -> Result<()> {
    thread_local!(static HELD: RefCell<Option<Vector<u32, Cuda>>> = const { RefCell::new(None) });
    let (vector, detached) = (gpu.upload(&[1, 2, 3])?, gpu.upload(&[1, 2, 3])?);
    println!("{}", gpu.reduce(&vector, 0, Plus)?);
    HELD.set(Some(vector));
    std::thread::spawn(move || while detached.get(0).is_ok() {});
    Ok(())
}
