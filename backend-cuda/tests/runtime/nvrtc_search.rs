//! Where NVRTC is looked for, and which is taken.

use std::fs;
use std::io::Result;
use std::path::{Path, PathBuf};

use libtest_mimic::{Completion, Trial};

use crate::child::{command, finish};
use crate::emulator;

type Variables<'a> = &'a [(&'a str, &'a Path)];

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![impel_nvrtc_names_a_file_or_a_folder];
    // An NVRTC that this machine really has cannot be hidden from the search.
    let unless_installed = |name, case: fn() -> Result<()>| {
        Trial::ignorable_test(name, move || match start("driver", &[]) {
            error if error.starts_with("no run-time compiler") => {
                Ok(case().map(|()| Completion::Completed)?)
            }
            _ => Ok(Completion::ignored_with("this machine has an NVRTC")),
        })
    };
    trials.extend([
        unless_installed("toolkits_and_environments_are_searched", environments_are_searched),
        unless_installed("one_that_the_driver_runs_is_taken", one_that_the_driver_runs_is_taken),
    ]);
    trials
}

fn start(setup: &str, variables: Variables) -> String {
    finish(command(&format!("start {setup}")).envs(variables.iter().copied()).spawn())
}

fn install(folder: PathBuf, version: u32) -> Result<PathBuf> {
    let file = folder.join(format!("libnvrtc.so.{version}"));
    fs::create_dir_all(folder)?;
    fs::copy(emulator::build_nvrtc(version), &file).map(|_| file)
}

#[track_caller]
fn assert_uses(outcome: String, file: &Path) {
    assert!(
        outcome.replace("//", "/").ends_with(&format!("{}) gives 5050", file.display())),
        "{outcome}"
    );
}

fn impel_nvrtc_names_a_file_or_a_folder() -> Result<()> {
    let root = tempfile::tempdir()?;
    let (folder, toolkit) = (root.path().join("a [b] *"), root.path().join("toolkit"));
    let file = install(folder.clone(), 13)?;
    install(toolkit.join("lib64"), 13)?;
    let outcome = |chosen| start("driver", &[("IMPEL_NVRTC", chosen), ("CUDA_HOME", &toolkit)]);
    assert_uses(outcome(&file), &file);
    assert_uses(outcome(&folder), &file);

    // A choice that fails is an error, though the search would have found another.
    let error = outcome(Path::new("/no/such/nvrtc"));
    assert!(error.starts_with("no run-time compiler: IMPEL_NVRTC is `/no/such/nvrtc`"), "{error}");
    assert!(outcome(Path::new("libm.so.6")).contains("it lacks `nvrtcVersion`"));
    Ok(())
}

fn environments_are_searched() -> Result<()> {
    assert!(start("driver", &[]).contains("NVRTC was not found; install NVRTC 13"));
    for (variable, folder) in [
        ("LD_LIBRARY_PATH", ""),
        ("CUDA_HOME", "lib64"),
        ("CUDA_PATH", "targets/x86_64-linux/lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
        ("CONDA_PREFIX", "lib"),
    ] {
        let root = tempfile::tempdir()?;
        let file = install(root.path().join(folder), 13)?;
        let shown = if folder.is_empty() { Path::new("libnvrtc.so.13") } else { &file };
        assert_uses(start("driver", &[(variable, root.path())]), shown);
    }
    Ok(())
}

fn one_that_the_driver_runs_is_taken() -> Result<()> {
    let (toolkit, python) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let newer = install(toolkit.path().join("lib64"), 13)?;
    let older =
        install(python.path().join("lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib"), 12)?;
    let both = [("CUDA_HOME", toolkit.path()), ("VIRTUAL_ENV", python.path())];
    assert_uses(start("driver", &both), &newer);
    assert_uses(start("driver -DDRIVER_VERSION=12040", &both), &older);
    Ok(())
}
