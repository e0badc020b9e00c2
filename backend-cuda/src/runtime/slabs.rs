//! Which parts of a pool's slabs are free. A slab is a run of pages, which can go back to the
//! driver only as a whole, so no block may lie in one that was made for much larger blocks.
//!
//! Small blocks share slabs with those within a factor of two of their size. A large block has a
//! slab to itself, of at most five quarters of its size.

use std::collections::{BTreeMap, BTreeSet};

use super::pages::PAGE_BYTES;

/// Every block's size is a multiple of this, and so is its address.
pub const GRAIN: usize = 256;
const MIN_LARGE: usize = 4 * PAGE_BYTES;
/// Blocks under twice this size are all of one band.
const MIN_BAND: usize = 4 << 10;

/// The slabs, each with a note of type `T`.
#[derive(Default)]
pub struct Slabs<T> {
    by_start: BTreeMap<usize, Slab<T>>,
    /// The band, the widest gap and the start of each slab.
    by_free_bytes: BTreeSet<(u32, usize, usize)>,
    frees: u64,
    pub reserved: usize,
    pub in_use: usize,
}

struct Slab<T> {
    band: u32,
    bytes: usize,
    /// The starts and ends of the free ranges, in order. No two touch.
    gaps: Vec<(usize, usize)>,
    last_free: u64,
    note: T,
}

fn band(bytes: usize) -> u32 {
    bytes.clamp(MIN_BAND, MIN_LARGE).ilog2()
}

/// The size of the least slab that blocks of this size fill to four fifths.
pub fn slab_bytes(block: usize) -> usize {
    let mut sizes = (block.next_multiple_of(PAGE_BYTES)..).step_by(PAGE_BYTES);
    sizes.find(|slab| slab % block <= slab / 5).expect("five times the block is enough")
}

impl<T> Slab<T> {
    fn is_vacant(&self) -> bool {
        self.gaps.first().is_some_and(|(start, end)| end - start == self.bytes)
    }

    fn free_bytes(&self) -> usize {
        if self.band == band(MIN_LARGE) && !self.is_vacant() {
            return 0;
        }
        self.gaps.iter().map(|(start, end)| end - start).max().unwrap_or(0)
    }
}

impl<T: Default> Slabs<T> {
    /// Adds a vacant slab that was made for a block of `block` bytes.
    pub fn add(&mut self, start: usize, bytes: usize, block: usize) {
        let (band, gaps) = (band(block), vec![(start, start + bytes)]);
        self.by_start.insert(start, Slab { band, bytes, gaps, last_free: 0, note: T::default() });
        self.by_free_bytes.insert((band, bytes, start));
        self.reserved += bytes;
    }

    /// Forgets a vacant slab, and gives its size.
    pub fn remove(&mut self, start: usize) -> usize {
        let Slab { band, bytes, .. } = self.by_start.remove(&start).expect("it is a slab");
        self.by_free_bytes.remove(&(band, bytes, start));
        self.reserved -= bytes;
        bytes
    }

    /// The slabs in which a block may lie, the tightest first.
    pub fn fitting(&self, bytes: usize) -> impl Iterator<Item = (usize, &T)> {
        let most = if bytes < MIN_LARGE { usize::MAX } else { bytes + bytes / 4 };
        let slabs =
            self.by_free_bytes.range((band(bytes), bytes, 0)..=(band(bytes), most, usize::MAX));
        slabs.map(|&(_, _, start)| (start, self.note(start)))
    }

    /// The slabs that hold no block, in the order in which they fell vacant.
    pub fn vacant(&self) -> Vec<usize> {
        let mut vacant = Vec::from_iter(self.by_start.iter().filter(|(_, slab)| slab.is_vacant()));
        vacant.sort_by_key(|(_, slab)| slab.last_free);
        vacant.into_iter().map(|(&start, _)| start).collect()
    }

    pub fn note(&self, slab: usize) -> &T {
        &self.by_start[&slab].note
    }

    pub fn notes(&mut self) -> impl Iterator<Item = &mut T> {
        self.by_start.values_mut().map(|slab| &mut slab.note)
    }

    /// Gives the address of a block in a slab that fits it, with the padding that `align` may need.
    pub fn take(&mut self, slab: usize, bytes: usize, align: usize) -> usize {
        let mut address = 0;
        self.in_use += bytes;
        self.change(slab, |Slab { gaps, .. }| {
            let fits =
                |&(start, end): &(usize, usize)| start.next_multiple_of(align) + bytes <= end;
            let at = gaps.iter().position(fits).expect("the slab has room");
            let (start, end) = gaps[at];
            address = start.next_multiple_of(align);
            let rest = [(start, address), (address + bytes, end)];
            gaps.splice(at..=at, rest.into_iter().filter(|(start, end)| start < end));
        });
        address
    }

    /// Takes a block back, and gives the note of its slab.
    pub fn free(&mut self, address: usize, bytes: usize) -> &mut T {
        let (&slab, _) = self.by_start.range(..=address).next_back().expect("it lies in a slab");
        (self.in_use, self.frees) = (self.in_use - bytes, self.frees + 1);
        let now = self.frees;
        let slab = self.change(slab, |Slab { gaps, .. }| {
            let at = gaps.partition_point(|&(start, _)| start < address);
            gaps.insert(at, (address, address + bytes));
            gaps.dedup_by(|later, earlier| {
                let touch = earlier.1 == later.0;
                earlier.1 = if touch { later.1 } else { earlier.1 };
                touch
            });
        });
        slab.last_free = now;
        &mut slab.note
    }

    fn change(&mut self, start: usize, change: impl FnOnce(&mut Slab<T>)) -> &mut Slab<T> {
        let slab = self.by_start.get_mut(&start).expect("it is a slab");
        self.by_free_bytes.remove(&(slab.band, slab.free_bytes(), start));
        change(slab);
        self.by_free_bytes.insert((slab.band, slab.free_bytes(), start));
        slab
    }
}

#[cfg(test)]
mod tests {
    use impel_core::random::Philox;

    use super::*;

    /// Slabs at made-up addresses, and the blocks in them.
    #[derive(Default)]
    struct Model {
        slabs: Slabs<()>,
        blocks: BTreeMap<usize, usize>,
        end: usize,
    }

    impl Model {
        fn allocate(&mut self, bytes: usize, align: usize) -> usize {
            let padded = bytes + align - GRAIN;
            let fitting = self.slabs.fitting(padded).next().map(|(slab, ())| slab);
            let slab = fitting.unwrap_or_else(|| {
                let start = self.end;
                self.end += slab_bytes(padded);
                self.slabs.add(start, self.end - start, padded);
                start
            });
            let address = self.slabs.take(slab, bytes, align);
            let before = self.blocks.range(..address + bytes).next_back();
            assert!(before.is_none_or(|(start, len)| start + len <= address), "two blocks overlap");
            assert!(address.is_multiple_of(align));
            self.blocks.insert(address, bytes);
            address
        }

        fn free(&mut self, address: usize) {
            self.slabs.free(address, self.blocks.remove(&address).unwrap());
        }

        fn trim(&mut self) -> usize {
            self.slabs.vacant().into_iter().for_each(|slab| _ = self.slabs.remove(slab));
            assert_eq!(self.slabs.in_use, self.blocks.values().sum());
            self.slabs.reserved
        }
    }

    fn any_size(random: &mut Philox) -> usize {
        GRAIN * (1 + random.next_u32() as usize % (1 << (random.next_u32() % 24)))
    }

    #[test]
    fn blocks_lie_apart_and_every_slab_comes_back() {
        let (mut model, mut live, mut random) = (Model::default(), Vec::new(), Philox::new(1, 0));
        for _ in 0..20_000 {
            if live.is_empty() || random.next_u32() % 5 < 3 {
                live.push(model.allocate(any_size(&mut random), GRAIN << (random.next_u32() % 3)));
            } else {
                model.free(live.swap_remove(random.next_u32() as usize % live.len()));
            }
        }
        live.into_iter().for_each(|address| model.free(address));
        assert_eq!(model.trim(), 0);
    }

    #[test]
    fn kept_blocks_pin_little_whatever_lay_between_them() {
        let mut random = Philox::new(2, 0);
        for _ in 0..500 {
            let (mut model, kept, passing) =
                (Model::default(), any_size(&mut random), any_size(&mut random));
            let passes_late = band(kept) != band(passing) && random.next_u32().is_multiple_of(2);
            let mut late = Vec::new();
            for _ in 0..200 {
                late.push(model.allocate(passing, GRAIN));
                model.allocate(kept, GRAIN);
                if !passes_late {
                    model.free(late.pop().unwrap());
                }
            }
            late.into_iter().for_each(|address| model.free(address));
            assert!(model.trim() <= 200 * kept / 4 * 5 + (64 << 20), "{kept} among {passing}");
        }
    }
}
