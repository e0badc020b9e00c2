//! Checksums of the one-argument functions over every `f32`. The test `math_accuracy` shares this
//! file: it finds each checksum while it measures the error of each result.

use impel_core::device;

use super::mix;

/// The checksum is the wrapping sum of these.
#[device]
pub fn digest(argument: u32, result: f32) -> u64 {
    mix(u64::from(argument) << 32 | u64::from(result.to_bits()))
}

/// Calls a macro with each function and its checksum.
macro_rules! with_checksums {
    ($action:ident) => {
        $action! {
            exp 0x4210_38c1_09d3_c4f9,
            exp2 0x38c7_9ac5_fcdd_6d19,
            exp_m1 0xba9c_a530_7d5f_8eb2,
            ln 0x6e28_e808_4a2d_8ec1,
            log2 0x0984_0c30_5650_0b92,
            log10 0x4014_aee9_34bf_baf9,
            ln_1p 0xf16e_3726_d156_fd2b,
            sin 0xbf41_f4a6_0102_0014,
            cos 0x0cb0_9356_94f0_565b,
            tan 0x0053_6547_7f48_626c,
            atan 0x7fd1_feca_c3f8_d4ba,
            asin 0x4908_68bc_607f_5b57,
            acos 0x4d09_eae5_9acc_34e5,
            tanh 0x2e2a_643e_6017_36aa,
            cbrt 0x9a97_c479_30db_0ce6,
            erf 0x65eb_52b8_b21c_f324,
        }
    };
}

pub(super) use with_checksums;
