//! Stand-ins for the CUDA driver and NVRTC, which compile kernels with the host's C++ compiler and
//! run them on the CPU. The backend loads them as it would NVIDIA's, so all its own code runs.
//!
//! They cannot show a missing fence, a wrong memory order or a GPU's float results.

#![allow(dead_code, reason = "each test program uses a part")]

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use impel_core::{Error, Result};
use impel_cuda::CudaPar;

/// The emulated GPUs, by ordinal: sm_90, sm_75, sm_120, sm_61 and sm_121.
pub const HOPPER: usize = 0;
pub const TURING: usize = 1;
pub const BLACKWELL: usize = 2;
pub const PASCAL: usize = 3;
pub const NEWER_THAN_NVRTC: usize = 4;

pub const IS_SUPPORTED: bool =
    cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")));

const SOURCES: [(&str, &str); 7] = [
    ("cuda.h", include_str!("cuda.h")),
    ("fibers.h", include_str!("fibers.h")),
    ("fibers.cpp", include_str!("fibers.cpp")),
    ("stacks.h", include_str!("stacks.h")),
    ("streams.h", include_str!("streams.h")),
    ("driver.cpp", include_str!("driver.cpp")),
    ("nvrtc.cpp", include_str!("nvrtc.cpp")),
];

/// Names the emulator's sources, so that nothing built from older ones is used.
static VERSION: LazyLock<u32> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    SOURCES.hash(&mut hasher);
    hasher.finish() as u32 >> 1
});

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("emulator-{:x}", *VERSION));
    std::fs::create_dir_all(&folder).unwrap();
    for (name, text) in SOURCES {
        create_once(&folder.join(name), |path| std::fs::write(path, text).unwrap());
    }
    folder
});

/// Other test processes may be making the same file.
fn create_once(path: &Path, create: impl FnOnce(&Path)) {
    if !path.exists() {
        let draft =
            tempfile::NamedTempFile::new_in(path.parent().unwrap()).unwrap().into_temp_path();
        create(&draft);
        draft.persist(path).unwrap();
    }
}

/// Builds a library that answers to the name which the backend will ask the loader for.
fn build(name: &str, sources: &[&str], defines: &[&str]) -> PathBuf {
    let path = FOLDER.join(format!("{}{name}", defines.concat()));
    let compiler = std::env::var("CXX").unwrap_or("c++".into());
    create_once(&path, |output| {
        let mut command = Command::new(&compiler);
        command.current_dir(&*FOLDER).args(["-std=c++17", "-O2", "-shared", "-fPIC", "-pthread"]);
        command.args([
            format!("-DCOMPILER={compiler:?}"),
            format!("-DFOLDER={:?}", *FOLDER),
            format!("-DVERSION={}", *VERSION),
        ]);
        command
            .args(defines)
            .args(sources)
            .arg(format!("-Wl,-soname,{name}"))
            .args(["-ldl", "-o"])
            .arg(output);
        assert!(command.status().expect("the emulator needs a C++ compiler").success());
    });
    path
}

fn load(path: PathBuf) {
    // SAFETY: it was built from the sources beside this file.
    std::mem::forget(unsafe { libloading::Library::new(path) }.unwrap());
}

/// `defines` are those that `driver.cpp` describes.
pub fn build_driver(name: &str, defines: &[&str]) -> PathBuf {
    build(name, &["driver.cpp", "fibers.cpp"], defines)
}

pub fn load_driver(defines: &[&str]) {
    load(build_driver("libcuda.so.1", defines));
}

pub fn build_nvrtc(major_version: u32) -> PathBuf {
    build("libnvrtc.so", &["nvrtc.cpp"], &[&format!("-DMAJOR_VERSION={major_version}")])
}

/// `IMPEL_NVRTC` would take the stand-in's place, and the emulator cannot run a real NVRTC's code.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn forget_chosen_nvrtc() {
    // SAFETY: nothing else reads the environment.
    unsafe { std::env::remove_var("IMPEL_NVRTC") };
}

pub fn load_nvrtc() {
    load(build_nvrtc(13));
}

pub fn policy(ordinal: usize) -> Result<CudaPar> {
    if !IS_SUPPORTED {
        return Err(Error::NoDriver(
            "the emulator runs only on Linux, for x86-64 or AArch64".into(),
        ));
    }
    load_driver(&[]);
    load_nvrtc();
    CudaPar::new(ordinal)
}

/// What a thread has asked of the driver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Counts {
    pub waits: usize,
    pub events: usize,
    pub allocations: usize,
}

/// What `calls` asks of the driver.
pub fn count(calls: impl FnOnce() -> Result<()>) -> Result<Counts> {
    // SAFETY: this is the emulated driver, already loaded, and that is the function's type.
    let read = || unsafe {
        let driver = libloading::Library::new("libcuda.so.1").unwrap();
        driver.get::<extern "C" fn() -> Counts>("emulated_counts").unwrap()()
    };
    let before = read();
    calls()?;
    let after = read();
    Ok(Counts {
        waits: after.waits - before.waits,
        events: after.events - before.events,
        allocations: after.allocations - before.allocations,
    })
}

/// How many kernels and graphs `calls` launches.
pub fn count_launches(calls: impl FnOnce() -> Result<()>) -> Result<usize> {
    // SAFETY: this is the emulated driver, already loaded, and that is the function's type.
    let read = || unsafe {
        let driver = libloading::Library::new("libcuda.so.1").unwrap();
        driver.get::<extern "C" fn() -> usize>("emulated_launches").unwrap()()
    };
    let before = read();
    calls().map(|()| read() - before)
}
