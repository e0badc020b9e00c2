//! Compiles CUDA source to a GPU's machine code.

use std::ffi::{CStr, CString};

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;
use impel_core::{Error, Result};

pub fn options(architecture: i32) -> [String; 6] {
    [
        format!("--gpu-architecture=sm_{architecture}"),
        "--std=c++17".into(),
        // Rust never fuses a multiplication with an addition unless asked to.
        "--fmad=false".into(),
        "--device-int128".into(),
        "--device-as-default-execution-space".into(),
        "--disable-warnings".into(),
    ]
}

struct Program(sys::nvrtcProgram);

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is live, and not used again.
        let _ = unsafe { result::destroy_program(self.0) };
    }
}

/// NVRTC must have been loaded by `library::nvrtc`.
pub fn compile(source: &str, options: &[String]) -> Result<Vec<u8>> {
    let failed = |error: NvrtcError| Error::Backend(format!("NVRTC failed: {:?}", error.0));
    let text = CString::new(source).expect("generated source has no NUL");
    let program = Program(result::create_program(&text, Some(c"impel.cu")).map_err(failed)?);
    // SAFETY: the program is live, and the image has the size that NVRTC asks for.
    unsafe {
        if let Err(error) = result::compile_program(program.0, options) {
            let log = result::get_program_log(program.0).map_err(failed)?;
            let log = CStr::from_ptr(log.as_ptr()).to_string_lossy();
            return Err(Error::Backend(format!(
                "NVRTC could not compile a kernel ({:?}):\n{log}",
                error.0
            )));
        }
        let mut size = 0;
        sys::nvrtcGetCUBINSize(program.0, &mut size).result().map_err(failed)?;
        let mut image = vec![0u8; size];
        sys::nvrtcGetCUBIN(program.0, image.as_mut_ptr().cast()).result().map_err(failed)?;
        Ok(image)
    }
}
