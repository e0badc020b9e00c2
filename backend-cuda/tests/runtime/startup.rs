//! A machine that is not ready gets an error that says what to install.

use impel_core::prelude::*;
use impel_core::{Error, Result};
use libtest_mimic::{Completion, Trial};

use crate::child::{command, finish};
use crate::emulator::{self, PASCAL};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        an_old_or_absent_gpu_is_refused,
        a_gpu_newer_than_nvrtc_works,
        a_stub_does_not_hide_the_driver,
        vectors_may_outlive_main
    ];
    // A library that this machine really has cannot be hidden from the child.
    for (name, setup, unless_installed, expected) in [
        (
            "no_driver",
            "nvrtc",
            Some("cuda"),
            "no driver: the CUDA driver library was not found; install",
        ),
        ("a_virtual_gpu_works", "nvrtc driver -DVIRTUAL_GPU", None, "gives 5050"),
        (
            "a_virtual_gpu_has_one_context",
            "elsewhere nvrtc driver -DVIRTUAL_GPU",
            None,
            "use its primary one",
        ),
        ("no_gpu", "nvrtc driver -DNO_GPU", None, "no device: the CUDA driver sees no GPU"),
        (
            "a_missing_symbol",
            "nvrtc driver -DNO_LIBRARIES",
            None,
            "version mismatch: the CUDA driver is too old to have `cuLibraryGetKernel`",
        ),
        (
            "nvrtc_newer_than_the_driver",
            "nvrtc driver -DDRIVER_VERSION=12040",
            None,
            "is newer than the driver, which runs CUDA 12; install NVRTC 12",
        ),
    ] {
        trials.push(Trial::ignorable_test(name, move || {
            if let Some(library) = unless_installed
                .filter(|library| finish(command(&format!("probe {library}")).spawn()) == "true")
            {
                return Ok(Completion::ignored_with(format!(
                    "this machine has the {library} library"
                )));
            }
            let mut start = command(&format!("start {setup}"));
            let error = finish(start.env("IMPEL_NVRTC", "libnvrtc.so").spawn());
            assert!(error.contains(expected), "{error}");
            Ok(Completion::Completed)
        }));
    }
    trials
}

fn an_old_or_absent_gpu_is_refused() -> Result<()> {
    assert!(
        matches!(emulator::policy(PASCAL), Err(Error::NoDevice(words)) if words.contains("needs sm_75"))
    );
    assert!(
        matches!(emulator::policy(usize::MAX), Err(Error::NoDevice(words)) if words.contains("sees 5"))
    );
    Ok(())
}

fn a_gpu_newer_than_nvrtc_works() -> Result<()> {
    let gpu = emulator::policy(emulator::NEWER_THAN_NVRTC)?;
    assert_eq!(gpu.reduce(counting(1..101u32), 0, Plus)?, 5050);
    Ok(())
}

fn a_stub_does_not_hide_the_driver() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let install = |name, defines| {
        std::fs::copy(emulator::build_driver(name, defines), folder.path().join(name))
    };
    install("libcuda.so", &["-DSTUB"]).and(install("libcuda.so.1", &[]))?;
    let outcome = finish(command("start nvrtc").env("LD_LIBRARY_PATH", folder.path()).spawn());
    assert!(outcome.ends_with("gives 5050"), "{outcome}");
    Ok(())
}

fn vectors_may_outlive_main() -> Result<()> {
    assert_eq!(finish(command("exit_holding_vectors").spawn()), "6");
    Ok(())
}
