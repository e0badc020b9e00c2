use impel_ir::FaultSite;

use crate::{Error, Result};

/// The first fault of a kernel, in a form that it can write. All zeroes means that there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct FaultReport {
    /// One of the constants.
    pub site: u64,
    /// The index, the position of the offset, or the last offset.
    pub index: usize,
    /// The length that it was held against.
    pub len: usize,
}

impl FaultReport {
    /// An index is past the end.
    pub const BAD_INDEX: u64 = 1;
    /// An offset is less than the one before it.
    pub const UNSORTED_OFFSET: u64 = 2;
    /// The last offset is past the end of the values.
    pub const OFFSET_PAST_END: u64 = 3;
    /// The last offset is past the end of the output.
    pub const SHORT_OUTPUT: u64 = 4;
    /// The first of the module's own sites. The others follow.
    pub const FIRST_OPERATOR_SITE: u64 = 5;

    /// The error that it stands for, given the sites of the kernel's module.
    pub fn into_result(self, sites: &[FaultSite]) -> Result<()> {
        let Self { site, index, len } = self;
        Err(match site {
            0 => return Ok(()),
            Self::BAD_INDEX => Error::IndexOutOfRange { index, len },
            Self::UNSORTED_OFFSET => Error::Unsorted { what: "offset", index },
            Self::OFFSET_PAST_END => Error::offset_past_end(index, len),
            Self::SHORT_OUTPUT => Error::short_output(index, len),
            _ => {
                let FaultSite { cause, file, line } =
                    sites[(site - Self::FIRST_OPERATOR_SITE) as usize];
                Error::Fault { cause, file, line }
            }
        })
    }
}
