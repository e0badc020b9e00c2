//! All the messages that pass between ranks.

use std::mem::ManuallyDrop;
use std::ops::Range;

use impel_core::Element;
use mpi::collective::SystemOperation;
use mpi::datatype::{DynBuffer, DynBufferMut, PartitionMut, UserDatatype};
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::*;
use mpi::{Count, ffi};

use crate::threads::ThreadPermit;

/// A private copy of a communicator.
pub struct Ranks {
    communicator: ManuallyDrop<SimpleCommunicator>,
    pub(crate) own: usize,
    pub(crate) count: usize,
    _permit: ThreadPermit,
}

impl From<&SimpleCommunicator> for Ranks {
    fn from(shared: &SimpleCommunicator) -> Self {
        let permit = ThreadPermit::new();
        // The mpi crate drops return codes, so under the caller's handler a failed call could pass
        // for one that has filled its buffer.
        // SAFETY: the communicator is live, and the copy is used only if it was made.
        let copy = unsafe {
            let mut copy = ffi::RSMPI_COMM_NULL;
            let code = match ffi::MPI_Comm_dup(shared.as_raw(), &mut copy) {
                0 => ffi::MPI_Comm_set_errhandler(copy, ffi::RSMPI_ERRORS_ARE_FATAL),
                code => code,
            };
            assert!(code == 0, "MPI could not copy the communicator (error {code})");
            SimpleCommunicator::from_raw(copy)
        };
        let (own, count) = (copy.rank() as usize, copy.size() as usize);
        Self { communicator: ManuallyDrop::new(copy), own, count, _permit: permit }
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        // Freeing it after that would abort the program.
        if !mpi::environment::is_finalized() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.communicator) }
        }
    }
}

/// Where each of some adjacent pieces starts, and where the last ends.
pub struct Edges(pub Vec<usize>);

impl Edges {
    /// It stops at `usize::MAX`.
    pub fn of_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut edges = vec![0usize];
        lengths.into_iter().for_each(|len| edges.push(edges[edges.len() - 1].saturating_add(len)));
        Self(edges)
    }

    pub fn piece(&self, index: usize) -> Range<usize> {
        self.0[index]..self.0[index + 1]
    }

    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        self.0.windows(2).map(|ends| ends[0]..ends[1])
    }

    pub fn end(&self) -> usize {
        self.0[self.0.len() - 1]
    }
}

fn count_of(len: usize) -> Count {
    len.try_into().expect("long messages go in chunks")
}

/// An empty slice of bytes has the address 1, which to Open MPI means `MPI_IN_PLACE`. So every
/// buffer that may be empty is made by this.
fn with_real_address<T: Copy>(items: &[T], capacity: usize) -> Vec<T> {
    let mut buffer = Vec::with_capacity(capacity.max(1));
    buffer.extend_from_slice(items);
    buffer
}

/// Items travel as bytes, and are counted whole.
fn datatype_of<T>() -> UserDatatype {
    UserDatatype::contiguous(count_of(size_of::<T>()), &u8::equivalent_datatype())
}

impl Ranks {
    fn process(&self, rank: usize) -> Process<'_> {
        self.communicator.process_at_rank(rank as mpi::Rank)
    }

    /// The lowest rank that has a message, and that message.
    pub(crate) fn first_message(&self, own: Option<&str>) -> Option<(usize, String)> {
        let (offer, mut first) = (own.map_or(self.count, |_| self.own), 0);
        self.communicator.all_reduce_into(&offer, &mut first, SystemOperation::min());
        (first < self.count).then(|| {
            let mut bytes = with_real_address(own.unwrap_or_default().as_bytes(), 0);
            let mut len = bytes.len();
            self.process(first).broadcast_into(&mut len);
            bytes.resize(len, 0);
            self.process(first).broadcast_into(&mut bytes[..]);
            (first, String::from_utf8_lossy(&bytes).into_owned())
        })
    }

    /// The numbers of every rank.
    pub(crate) fn gather_numbers<const N: usize>(&self, own: [usize; N]) -> Vec<[usize; N]> {
        let mut all = vec![[0; N]; self.count];
        self.communicator.all_gather_into(&own[..], all.as_flattened_mut());
        all
    }

    /// Sums each number over all the ranks.
    pub(crate) fn sum(&self, own: &[usize]) -> Vec<usize> {
        let mut sums = vec![0; own.len()];
        self.communicator.all_reduce_into(own, &mut sums[..], SystemOperation::sum());
        sums
    }

    /// Sums each number over this rank and those before it.
    pub(crate) fn sum_through_own(&self, own: &[usize]) -> Vec<usize> {
        let mut sums = vec![0; own.len()];
        self.communicator.scan_into(own, &mut sums[..], SystemOperation::sum());
        sums
    }

    /// Takes a number for each rank, and gives the one that each had for this.
    pub(crate) fn transpose(&self, outgoing: &[usize]) -> Vec<usize> {
        let mut incoming = vec![0; self.count];
        self.communicator.all_to_all_into(outgoing, &mut incoming[..]);
        incoming
    }

    /// A few items from each rank, and where each rank's lie among them.
    ///
    /// # Safety
    /// Every rank makes this call with the same type.
    pub(crate) unsafe fn gather<T: Element>(&self, own: &[T]) -> (Vec<T>, Edges) {
        let edges = Edges::of_lengths(self.gather_numbers([own.len()]).concat());
        let (starts, counts): (Vec<_>, Vec<_>) =
            edges.pieces().map(|piece| (count_of(piece.start), count_of(piece.len()))).unzip();
        let (own, mut all) = (with_real_address(own, 0), with_real_address::<T>(&[], edges.end()));
        let item = datatype_of::<T>();
        // SAFETY: the caller's counts are those of every rank, and the pieces fill the buffer.
        unsafe {
            let own = DynBuffer::from_raw(own.as_ptr(), counts[self.own], item.as_ref());
            let mut incoming =
                DynBufferMut::from_raw(all.as_mut_ptr(), count_of(edges.end()), item.as_ref());
            let mut pieces = PartitionMut::new(&mut incoming, counts, starts);
            self.communicator.all_gather_varcount_into(&own, &mut pieces);
            all.set_len(edges.end());
        }
        (all, edges)
    }

    /// Sends to one rank while it receives from another. No items make no message.
    ///
    /// # Safety
    /// Those ranks pass as many items, of the same type.
    pub(crate) unsafe fn pass<T: Element>(
        &self,
        (outgoing, to): (&[T], usize),
        (incoming, from): (&mut [T], usize),
    ) {
        let item = datatype_of::<T>();
        // SAFETY: the caller's two slices hold items of one type; each buffer is its slice.
        let (sent, mut incoming) = unsafe {
            (
                DynBuffer::from_raw(outgoing.as_ptr(), count_of(outgoing.len()), item.as_ref()),
                DynBufferMut::from_raw(
                    incoming.as_mut_ptr(),
                    count_of(incoming.len()),
                    item.as_ref(),
                ),
            )
        };
        mpi::request::scope(|scope| {
            let sending = (!sent.is_empty()).then(|| self.process(to).immediate_send(scope, &sent));
            if !incoming.is_empty() {
                self.process(from).receive_into(&mut incoming);
            }
            sending.map(|request| request.wait());
        });
    }
}
