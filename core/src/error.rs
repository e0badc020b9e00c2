use std::alloc::Layout;
use std::fmt;

use crate::system::DeviceId;

/// The result of anything that allocates or may touch a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The policy and its vectors stay usable afterwards.
///
/// ```
/// # use impel_core::{self as impel, prelude::*};
/// let error = Seq.copy(&[1, 2, 3], &mut [0; 2]).unwrap_err();
/// assert!(matches!(error, impel::Error::LengthMismatch { expected: 3, found: 2, .. }));
/// assert_eq!(error.to_string(), "the output has 2 items where 3 are needed");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two sequences that must be equally long are not.
    #[error("{what} has {found} items where {expected} are needed")]
    LengthMismatch {
        /// The argument whose length is wrong.
        what: &'static str,
        /// The length that the other arguments call for.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A range given to `slice` or `split_at_mut` runs backwards or past the end.
    #[error("the range {start}..{end} does not lie within {len} items")]
    BadRange {
        /// The range's first position.
        start: usize,
        /// The position after its last.
        end: usize,
        /// The length of the sequence.
        len: usize,
    },
    /// `step_by(0)`.
    #[error("the step of `step_by` is zero")]
    ZeroStep,
    /// A view or a result has more items than a `usize` can count.
    #[error("the sequence has more than {} items", usize::MAX)]
    TooLong,
    /// An [`Axis`](crate::Axis) is not one of its shape's.
    #[error("there is no axis {axis} in a shape of {rank} dimensions")]
    NoSuchAxis {
        /// The axis, counted from 0.
        axis: usize,
        /// The number of dimensions.
        rank: usize,
    },

    /// A shape's dimensions, but for any zeros, multiply to more than `isize::MAX`.
    #[error("the shape is too large: {product} times {factor} is more than {}", isize::MAX)]
    ShapeTooLarge {
        /// That of the first dimensions.
        product: usize,
        /// The next dimension.
        factor: usize,
    },

    /// An `ndarray` array's items do not lie side by side in row-major order.
    #[error("the array is not in standard layout; pass its `as_standard_layout()`, or a copy")]
    NotRowMajor,

    /// An index given to `get`, `set`, `gather` or `scatter` is past the end. A negative one is
    /// held as `index as usize`.
    #[error("index {} is out of range for {len} items", MaybeSigned(*index))]
    IndexOutOfRange {
        /// The index.
        index: usize,
        /// The length of the sequence that it was used on.
        len: usize,
    },
    /// An output cannot hold a result whose length was not known beforehand. It holds valid but
    /// unspecified items.
    #[error("{what} has room for {found} items, but the result has {needed}")]
    OutputTooShort {
        /// Which output.
        what: &'static str,
        /// The length of the result.
        needed: usize,
        /// The output's length.
        found: usize,
    },
    /// A count, offset or index is too large for the type that was to hold it.
    #[error("{what} is {value}, but its type holds at most {most}")]
    TooNarrow {
        /// The quantity.
        what: &'static str,
        /// Its value.
        value: usize,
        /// The type's greatest value.
        most: usize,
    },
    /// A count is below zero.
    #[error("count {index} is negative")]
    NegativeCount {
        /// Its position.
        index: usize,
    },
    /// Offsets or a histogram's edges go down, or an edge is NaN.
    #[error("{what} {index} is not at least the one before it")]
    Unsorted {
        /// `"offset"` or `"edge"`.
        what: &'static str,
        /// Its position.
        index: usize,
    },
    /// A sort or merge found that its comparator is no strict weak order, or that an input is not
    /// sorted by it. Most backends do not look, and give some arrangement of the items.
    #[error("the comparator is not a consistent order, or an input is not sorted by it")]
    BrokenOrder,
    /// The last offset lies past the end of the values.
    #[error("the last offset is {}, past the end of {len} values", MaybeSigned(*offset))]
    OffsetPastEnd {
        /// The offset.
        offset: usize,
        /// The number of values.
        len: usize,
    },
    /// A histogram has no bins, or its range is empty, NaN or infinite.
    #[error("no histogram can be made: {0}")]
    BadBins(&'static str),
    /// An allocation failed. No argument has been written to.
    #[error("out of memory: cannot allocate {bytes} bytes on {device}")]
    OutOfMemory {
        /// The size asked for.
        bytes: u128,
        /// Where it was asked for.
        device: DeviceId,
    },
    /// An argument, or the policy's resource, is on a device that the policy does not run on.
    #[error("the data is on {found} but the policy runs on {expected}; move it with `copy`")]
    WrongDevice {
        /// The policy's device.
        expected: DeviceId,
        /// The argument's device.
        found: DeviceId,
    },
    /// An operator did on a device what would panic on the host. Outputs hold valid but
    /// unspecified items.
    #[error("an operator failed at {file}:{line}: {cause}")]
    Fault {
        /// What it did.
        cause: &'static str,
        /// The source file.
        file: &'static str,
        /// The line in that file.
        line: u32,
    },
    /// The call passes one of the backend's stated limits.
    #[error("{what} is {found}, past the limit of {limit}")]
    LimitExceeded {
        /// The quantity that is limited.
        what: &'static str,
        /// Its value in this call.
        found: usize,
        /// The largest value allowed.
        limit: usize,
    },
    /// An operator has no meaning on a device, in a way that the compiler could not see, or the call
    /// needs what this device lacks.
    #[error("{0} is not supported in device code")]
    Unsupported(String),
    /// The device's driver is not installed.
    #[error("no driver: {0}")]
    NoDriver(String),
    /// The driver has no such device.
    #[error("no device: {0}")]
    NoDevice(String),
    /// The run-time compiler for the device is not installed.
    #[error("no run-time compiler: {0}")]
    NoCompiler(String),
    /// The driver, the run-time compiler and the device do not suit each other.
    #[error("version mismatch: {0}")]
    VersionMismatch(String),
    /// The backend asked for by name does not exist in this build.
    #[error("unknown backend: {0}")]
    UnknownBackend(String),
    /// A collective call failed on one of its ranks. Every rank gets this same error.
    #[error("rank {rank} failed: {cause}")]
    OnRank {
        /// The lowest rank that failed.
        rank: usize,
        /// What it reported, or the message of its panic.
        cause: String,
    },
    /// Any other failure of a backend, in its own words.
    #[error("{0}")]
    Backend(String),
}

/// An index that may have been negative before it became a `usize`.
struct MaybeSigned(usize);

impl fmt::Display for MaybeSigned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.cast_signed() {
            negative @ ..0 => write!(f, "{negative} (or {} if unsigned)", self.0),
            index => write!(f, "{index}"),
        }
    }
}

impl Error {
    /// The error for an allocation of `layout` that failed.
    pub fn out_of_memory(layout: Layout, device: DeviceId) -> Self {
        Self::OutOfMemory { bytes: layout.size() as u128, device }
    }

    pub(crate) fn offset_past_end(offset: usize, len: usize) -> Self {
        Self::OffsetPastEnd { offset, len }
    }

    pub(crate) fn short_output(needed: usize, found: usize) -> Self {
        Self::OutputTooShort { what: "the output", needed, found }
    }

    pub(crate) fn unless_same_len(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::LengthMismatch { what, expected, found }) }
    }
}

/// An index past the end. It converts to [`Error::IndexOutOfRange`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadIndex {
    index: usize,
    len: usize,
}

impl BadIndex {
    /// Fails unless `index` is below `len`.
    #[inline(always)]
    pub fn check(index: usize, len: usize) -> Result<(), Self> {
        if index < len { Ok(()) } else { Err(Self { index, len }) }
    }
}

impl From<BadIndex> for Error {
    fn from(BadIndex { index, len }: BadIndex) -> Self {
        Self::IndexOutOfRange { index, len }
    }
}
