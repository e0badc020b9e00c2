//! One NVRTC library, which compiles CUDA source to a GPU's machine code.
//!
//! cudarc can load only the first NVRTC on the loader's path, so the few calls are bound here.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use impel_core::{Error, Result};
use libloading::Library;

use super::functions;

type Program = *mut c_void;
type Strings = *const *const c_char;

functions! {
    Functions {
        nvrtcVersion: fn(*mut i32, *mut i32) -> i32,
        nvrtcGetNumSupportedArchs: fn(*mut i32) -> i32,
        nvrtcGetSupportedArchs: fn(*mut i32) -> i32,
        nvrtcCreateProgram: fn(*mut Program, *const c_char, *const c_char, i32, Strings, Strings) -> i32,
        nvrtcDestroyProgram: fn(*mut Program) -> i32,
        nvrtcCompileProgram: fn(Program, i32, Strings) -> i32,
        nvrtcGetProgramLogSize: fn(Program, *mut usize) -> i32,
        nvrtcGetProgramLog: fn(Program, *mut u8) -> i32,
        nvrtcGetCUBINSize: fn(Program, *mut usize) -> i32,
        nvrtcGetCUBIN: fn(Program, *mut u8) -> i32,
        nvrtcGetPTXSize: fn(Program, *mut usize) -> i32,
        nvrtcGetPTX: fn(Program, *mut u8) -> i32,
    }
}

pub struct Nvrtc {
    pub path: PathBuf,
    pub version: (i32, i32),
    /// Compute capabilities, such as 90.
    architectures: Vec<i32>,
    functions: Functions,
    _builtins: Vec<Library>,
}

/// What to compile to.
#[derive(Clone, Copy)]
pub enum Target {
    MachineCode(i32),
    /// For a GPU that NVRTC does not know: PTX of an older architecture, which the driver finishes.
    Ptx(i32),
}

impl Target {
    pub fn options(self) -> [String; 6] {
        [
            match self {
                Self::MachineCode(architecture) => format!("--gpu-architecture=sm_{architecture}"),
                Self::Ptx(architecture) => format!("--gpu-architecture=compute_{architecture}"),
            },
            "--std=c++17".into(),
            // Rust never fuses a multiplication with an addition unless asked to.
            "--fmad=false".into(),
            "--device-int128".into(),
            "--device-as-default-execution-space".into(),
            "--disable-warnings".into(),
        ]
    }
}

impl Nvrtc {
    /// Fails with the name of a function that the library lacks.
    pub fn new(
        path: &Path,
        library: Library,
        builtins: Vec<Library>,
    ) -> Result<Self, &'static str> {
        let functions = Functions::find(library)?;
        let (mut version, mut count) = ((0, 0), 0);
        // SAFETY: each call writes no more than it is given room for. They fail only on null pointers.
        let architectures = unsafe {
            (functions.nvrtcVersion)(&mut version.0, &mut version.1);
            (functions.nvrtcGetNumSupportedArchs)(&mut count);
            let mut architectures = vec![0; count as usize];
            (functions.nvrtcGetSupportedArchs)(architectures.as_mut_ptr());
            architectures
        };
        Ok(Self { path: path.into(), version, architectures, functions, _builtins: builtins })
    }

    /// `None` if the GPU is older than all that this knows.
    pub fn target(&self, architecture: i32) -> Option<Target> {
        let nearest = *self.architectures.iter().filter(|&&it| it <= architecture).max()?;
        Some(if nearest == architecture { Target::MachineCode } else { Target::Ptx }(nearest))
    }

    pub fn compile(&self, source: &str, target: Target) -> Result<Vec<u8>> {
        let to_c = |text: &str| CString::new(text).expect("generated text has no NUL");
        let (source, options) = (to_c(source), target.options().map(|it| to_c(&it)));
        let options = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
        let (nvrtc, mut program) = (&self.functions, null_mut());
        // SAFETY: the strings outlive the program, which is not used once destroyed.
        unsafe {
            let name = c"impel.cu".as_ptr();
            let create = nvrtc.nvrtcCreateProgram;
            check(create(&mut program, source.as_ptr(), name, 0, null(), null()))?;
            let count = options.len() as i32;
            let image = match (nvrtc.nvrtcCompileProgram)(program, count, options.as_ptr()) {
                0 if matches!(target, Target::Ptx(_)) => {
                    read(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
                }
                0 => read(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN),
                code => read(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
                    .and_then(|log| Err(self.refusal(code, &log))),
            };
            (nvrtc.nvrtcDestroyProgram)(&mut program);
            image
        }
    }

    fn refusal(&self, code: i32, log: &[u8]) -> Error {
        let log = CStr::from_bytes_until_nul(log).unwrap_or_default().to_string_lossy();
        let path = self.path.display();
        Error::Backend(format!("{path} could not compile a kernel (error {code}):\n{log}"))
    }
}

fn check(code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(Error::Backend(format!("NVRTC failed with error {code}"))) }
}

/// # Safety
/// The program is live, and `bytes` writes as many as `size` gives.
unsafe fn read(
    program: Program,
    size: unsafe extern "C" fn(Program, *mut usize) -> i32,
    bytes: unsafe extern "C" fn(Program, *mut u8) -> i32,
) -> Result<Vec<u8>> {
    let mut len = 0;
    // SAFETY: the caller gives a live program, and the two functions that go together.
    unsafe {
        check(size(program, &mut len))?;
        let mut buffer = vec![0; len];
        check(bytes(program, buffer.as_mut_ptr())).map(|()| buffer)
    }
}
