//! Finds an NVRTC that suits the driver and the GPU.

use std::env;
use std::path::{Path, PathBuf};

use impel_core::{Error, Result};
use libloading::Library;

use super::nvrtc::{Nvrtc, Target};

const OLDEST_VERSION: i32 = 12;

const FILES: [&str; 3] = if cfg!(windows) {
    ["nvrtc64.dll", "nvrtc64_130_0.dll", "nvrtc64_120_0.dll"]
} else {
    ["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"]
};

/// Each names a toolkit, or the active Python or conda environment.
const ROOT_VARIABLES: [&str; 6] =
    ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_TOOLKIT_ROOT_DIR", "VIRTUAL_ENV", "CONDA_PREFIX"];
const USUAL_ROOTS: [&str; 3] = ["/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"];

/// Where toolkits, pip and conda put libraries under such a root.
const FOLDERS: &[&str] = if cfg!(windows) {
    &[
        "",
        "bin",
        "bin/x64",
        "Library/bin",
        "nvidia/*/bin",
        "nvidia/*/bin/*",
        "Lib/site-packages/nvidia/*/bin",
        "Lib/site-packages/nvidia/*/bin/*",
    ]
} else {
    &["", "lib64", "lib", "targets/*/lib", "nvidia/*/lib", "lib/python*/site-packages/nvidia/*/lib"]
};

/// The first NVRTC that knows `architecture` and whose code a driver of `driver_version` runs, or
/// else the first that knows an older one.
pub fn find(driver_version: i32, architecture: i32) -> Result<(Nvrtc, Target)> {
    let chosen = env::var_os("IMPEL_NVRTC").filter(|path| !path.is_empty()).map(PathBuf::from);
    let (mut unsuitable, mut older) = (Vec::new(), None);
    for path in candidates(chosen.as_deref()) {
        // SAFETY: NVIDIA's libraries are sound to load, and the user answers for these places.
        let Ok(library) = (unsafe { Library::new(&path) }) else { continue };
        let flaw = match Nvrtc::new(&path, library, builtins_beside(&path)) {
            Err(function) => format!("it lacks `{function}`"),
            Ok(nvrtc) => match target(&nvrtc, driver_version, architecture) {
                Ok(target @ Target::MachineCode(_)) => return Ok((nvrtc, target)),
                Ok(target) => {
                    older.get_or_insert((nvrtc, target));
                    continue;
                }
                Err(flaw) => flaw,
            },
        };
        unsuitable.push(format!("{}: {flaw}", path.display()));
    }

    let advice = format!(
        "install NVRTC {}, from the CUDA toolkit or with `pip install {}` in an active environment, \
         or set IMPEL_NVRTC to its file or folder",
        driver_version.min(13),
        if driver_version < 13 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" },
    );
    older.ok_or_else(|| match chosen {
        _ if !unsuitable.is_empty() => {
            Error::VersionMismatch(format!("{}; {advice}", unsuitable.join("; ")))
        }
        Some(path) => Error::NoCompiler(format!(
            "IMPEL_NVRTC is `{}`, where no NVRTC could be loaded; {advice}",
            path.display()
        )),
        None => Error::NoCompiler(format!("NVRTC was not found; {advice}")),
    })
}

/// Fails with what is wrong with it.
fn target(nvrtc: &Nvrtc, driver_version: i32, architecture: i32) -> Result<Target, String> {
    let (major, minor) = nvrtc.version;
    let flaw = if major < OLDEST_VERSION {
        "is too old".into()
    } else if major > driver_version {
        format!("is newer than the driver, which runs CUDA {driver_version}")
    } else if let Some(target) = nvrtc.target(architecture) {
        return Ok(target);
    } else {
        format!("cannot compile for this GPU (sm_{architecture})")
    };
    Err(format!("NVRTC {major}.{minor} {flaw}"))
}

/// In order of preference. A bare name is looked for on the loader's path.
fn candidates(chosen: Option<&Path>) -> Box<dyn Iterator<Item = PathBuf>> {
    match chosen {
        Some(folder) if folder.is_dir() => Box::new(files_under(literal(folder))),
        Some(file) => Box::new([file.into()].into_iter()),
        None => {
            let named = ROOT_VARIABLES.into_iter().filter_map(env::var_os);
            let named = named.filter(|root| !root.is_empty()).map(|root| literal(root.as_ref()));
            let roots = named.chain(USUAL_ROOTS.map(String::from));
            Box::new(FILES.map(PathBuf::from).into_iter().chain(roots.flat_map(files_under)))
        }
    }
}

fn files_under(root: String) -> impl Iterator<Item = PathBuf> {
    let patterns = FOLDERS.iter().flat_map(|folder| FILES.map(|file| Path::new(folder).join(file)));
    patterns.flat_map(move |pattern| matches(&format!("{root}/{}", pattern.display())))
}

/// NVRTC opens these by name as it compiles, and off the loader's path finds them only if they
/// are open already.
fn builtins_beside(nvrtc: &Path) -> Vec<Library> {
    let folder = nvrtc.parent().filter(|folder| folder.is_dir());
    let files =
        folder.into_iter().flat_map(|it| matches(&format!("{}/*nvrtc-builtins[.6]*", literal(it))));
    // SAFETY: as for NVRTC itself.
    files.filter_map(|file| unsafe { Library::new(file) }.ok()).collect()
}

fn literal(path: &Path) -> String {
    glob::Pattern::escape(&path.to_string_lossy())
}

fn matches(pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    glob::glob(pattern).into_iter().flatten().flatten()
}
