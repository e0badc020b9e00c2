//! Asks Linux to back large allocations with huge pages. Otherwise the page faults of new memory take
//! longer than most algorithms do to fill it.

use std::ptr::NonNull;

/// The allocation is ours. Where the system declines, nothing changes.
#[cfg(target_os = "linux")]
pub fn advise(address: NonNull<u8>, bytes: usize) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    if bytes >= 2 * HUGE_PAGE_BYTES {
        let skipped = address.addr().get().wrapping_neg() % HUGE_PAGE_BYTES;
        let whole_pages = (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        let start = address.as_ptr().wrapping_add(skipped);
        // SAFETY: this advice changes no contents, and no access.
        unsafe { libc::madvise(start.cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn advise(_: NonNull<u8>, _: usize) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use crate::prelude::*;

    /// Whether the kernel has marked the mapping that holds this address.
    fn is_advised(address: usize) -> bool {
        let holds = |line: &str| {
            let (start, end) = line.split_once(' ')?.0.split_once('-')?;
            let [start, end] = [start, end].map(|bound| usize::from_str_radix(bound, 16).ok());
            Some((start?..end?).contains(&address))
        };
        let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
        let mut lines = maps.lines().skip_while(|line| holds(line) != Some(true));
        lines.find(|line| line.starts_with("VmFlags:")).unwrap().contains(" hg")
    }

    #[test]
    #[ignore = "needs a kernel with transparent huge pages"]
    fn large_vectors_ask_for_them() -> crate::Result<()> {
        const LEN: usize = 8 << 20;
        for vector in [Seq.vector::<u8>(LEN)?, Seq.collect(constant(1, LEN))?] {
            assert!(is_advised(vector.as_slice()[LEN / 2..].as_ptr().addr()));
        }
        Ok(())
    }
}
