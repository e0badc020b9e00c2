//! Cases that need a process of their own: this program, started again in a role.

use std::path::Path;
use std::process::Command;

use impel_core::prelude::*;
use impel_core::{Error, Result};
use impel_vulkan::{VulkanPar, device_count};

crate::cases!(
    a_missing_loader_driver_or_device_is_named,
    a_lost_device_fails_every_later_call,
    full_memory_is_an_error_that_passes,
    kernels_are_kept_on_disk,
    a_bad_variable_is_named
);

const ROLE: &str = "IMPEL_TEST_ROLE";

fn sum(gpu: &VulkanPar) -> Result<u32> {
    gpu.reduce(&gpu.collect(counting(1..101))?, 0, Plus)
}

/// Prints the outcome of a call while the driver's call that the role names fails, and of one afterwards.
pub fn play_role() -> bool {
    let Ok(role) = std::env::var(ROLE) else { return false };
    let outcomes = VulkanPar::new(0).and_then(|gpu| {
        gpu.resource().trim()?;
        Ok([&*role, ""].map(|call| {
            // SAFETY: no other thread is at work.
            unsafe { std::env::set_var("FAILING_CALL", call) };
            sum(&gpu).map_or_else(|error| error.to_string(), |sum| sum.to_string())
        }))
    });
    println!("{}", outcomes.map_or_else(|error| error.to_string(), |both| both.join("\n")));
    true
}

/// The lines that it printed. It must end well.
fn run(role: &str, variables: &[(&str, &Path)]) -> Vec<String> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.env(ROLE, role).envs(variables.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(Into::into).collect()
}

fn with_failing(call: &str) -> Vec<String> {
    let (folder, maps) =
        (tempfile::tempdir().unwrap(), std::fs::read_to_string("/proc/self/maps").unwrap());
    let real = maps.split_whitespace().find(|word| word.contains("/libvulkan.so")).unwrap();
    let source = folder.path().join("loader.c");
    std::fs::write(&source, include_str!("faulty_loader.c")).unwrap();
    let mut compiler = Command::new("cc");
    compiler
        .args(["-shared", "-fPIC"])
        .arg(source)
        .arg("-o")
        .arg(folder.path().join("libvulkan.so.1"));
    assert!(compiler.status().unwrap().success());
    run(call, &[("LD_LIBRARY_PATH", folder.path()), ("REAL_LOADER", real.as_ref())])
}

fn a_missing_loader_driver_or_device_is_named(_: &VulkanPar) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let empty = folder.path().join("libvulkan.so.1");
    std::fs::write(&empty, "").unwrap();
    assert!(
        run("", &[("LD_LIBRARY_PATH", folder.path())])[0]
            .starts_with("no driver: cannot open Vulkan's loader")
    );
    assert!(
        run("", &[("VK_DRIVER_FILES", &empty)])[0]
            .starts_with("no driver: Vulkan's loader found no driver")
    );
    let count = device_count()?;
    assert!(
        matches!(VulkanPar::new(count), Err(Error::NoDevice(words)) if words.contains(&format!("among the {count}")))
    );
    Ok(())
}

fn a_lost_device_fails_every_later_call(_: &VulkanPar) -> Result<()> {
    let lines = with_failing("submit");
    assert!(
        lines.len() == 2 && lines.iter().all(|line| line.contains("device was lost")),
        "{lines:?}"
    );
    Ok(())
}

fn full_memory_is_an_error_that_passes(_: &VulkanPar) -> Result<()> {
    assert_eq!(
        with_failing("allocate"),
        ["out of memory: cannot allocate 400 bytes on vulkan device 0", "5050"]
    );
    Ok(())
}

fn kernels_are_kept_on_disk(_: &VulkanPar) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let entries_after_a_run = || {
        assert_eq!(run("", &[("IMPEL_CACHE_DIR", folder.path())]), ["5050"; 2]);
        let entries = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        std::collections::BTreeSet::from_iter(entries)
    };
    let entries = entries_after_a_run();
    let damaged = entries.first().expect("a kernel was kept");
    std::fs::write(damaged, "damaged").unwrap();
    assert_eq!(entries_after_a_run(), entries, "a kernel differs from run to run");
    assert_ne!(std::fs::read(damaged).unwrap(), b"damaged");
    Ok(())
}

fn a_bad_variable_is_named(_: &VulkanPar) -> Result<()> {
    assert!(
        run("", &[("IMPEL_VULKAN_KERNELS", "lnog".as_ref())])[0]
            .contains("IMPEL_VULKAN_KERNELS has `lnog`")
    );
    assert!(
        run("", &[("IMPEL_SPIRV_DIR", "/no/such/folder".as_ref())])[0]
            .starts_with("cannot write /no/such/folder")
    );
    Ok(())
}
