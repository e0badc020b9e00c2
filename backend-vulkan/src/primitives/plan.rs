//! From a kernel's file and a list of arguments to a launch.

use std::alloc::Layout;
use std::mem::MaybeUninit;
use std::ops::Range;

use impel_core::backend::{Backend, Contents, Memory};
use impel_core::kernel::{Argument, Named};
use impel_core::view::SliceMut;
use impel_core::{Element, Error, Ptr, Result};

use crate::codegen::Plan;
use crate::runtime::{DeviceMemory, Kernel};
use crate::{Vulkan, VulkanPar};

/// Kernels count tiles in 32 bits.
const MAX_TILES: usize = (1 << 31) - 1;

/// A kernel with its arguments.
pub struct Bound<'a> {
    pub kernel: &'static Kernel,
    arguments: Vec<Named<'a>>,
}

impl<'a> Bound<'a> {
    /// Makes the kernel, if this is its first use. The numbers can be [set](Self::set) again later.
    pub fn new(
        gpu: &VulkanPar,
        (file, flags): (&'static str, &[(&'static str, bool)]),
        views_and_operators: &[Named<'a>],
        numbers: &[(&'static str, usize)],
    ) -> Result<Self> {
        let numbers = numbers.iter().map(|&(name, number)| (name, Argument::number(number)));
        let arguments = Vec::from_iter(numbers.chain(views_and_operators.iter().copied()));
        let kernel = gpu
            .device
            .kernel(&Plan { file, flags: flags.into(), target: gpu.target }, &arguments)?;
        Ok(Self { kernel, arguments })
    }

    pub fn set(&mut self, name: &str, number: usize) -> &mut Self {
        let place = self.arguments.iter_mut().find(|it| it.0 == name);
        place.expect("the kernel has such a number").1 = Argument::number(number);
        self
    }

    pub fn tiles(&self, len: usize) -> Result<usize> {
        let limit = MAX_TILES * self.kernel.interface.tile;
        if len > limit {
            return Err(Error::LimitExceeded { what: "the number of items", found: len, limit });
        }
        Ok(len.div_ceil(self.kernel.interface.tile))
    }

    /// # Safety
    /// The arguments lie on this device, and are as long as these workgroups take them to be.
    pub unsafe fn launch(&self, gpu: &VulkanPar, groups: Range<usize>) -> Result<()> {
        match gpu.listener() {
            // SAFETY: the kernel was made from this list, and memory outlasts the work that is queued on it.
            Some(listener) => unsafe {
                gpu.device.launch((self.kernel, &self.arguments), groups, &listener)
            },
            // SAFETY: our caller keeps the same contract.
            None => gpu.in_new_batch(|gpu| unsafe { self.launch(gpu, groups) }),
        }
    }

    /// A workgroup for each tile.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_over(&self, gpu: &VulkanPar, len: usize) -> Result<()> {
        // SAFETY: our caller keeps the same contract.
        unsafe { self.launch(gpu, 0..self.tiles(len)?) }
    }
}

/// Memory that kernels hand to each other.
pub struct Scratch(pub DeviceMemory);

impl Scratch {
    pub fn new(gpu: &VulkanPar, len: usize, item: Layout, contents: Contents) -> Result<Self> {
        let too_large = || Error::OutOfMemory {
            bytes: len as u128 * item.size() as u128,
            device: gpu.device(),
        };
        let layout = item.repeat(len).map_err(|_| too_large())?.0;
        DeviceMemory::new(gpu.device, gpu.resource.as_ref(), layout, contents).map(Self)
    }

    pub fn of<T>(gpu: &VulkanPar, len: usize, contents: Contents) -> Result<Self> {
        Self::new(gpu, len, Layout::new::<T>(), contents)
    }

    pub fn address(&self) -> usize {
        self.0.at(0)
    }

    /// # Safety
    /// It has room for `start + len` items. No result depends on one that has not been written.
    pub unsafe fn items<T: Element>(&self, start: usize, len: usize) -> SliceMut<'_, T, Vulkan> {
        // SAFETY: the items lie within the memory, and the host reads none.
        unsafe { Ptr::within(&self.0, self.0.address().cast::<T>()).add(start).as_mut_slice(len) }
    }

    /// Waits for its first item, and for any fault on the way there.
    ///
    /// # Safety
    /// A launch of this policy writes a `T` there, unless it fails.
    pub unsafe fn read<T>(&self, gpu: &VulkanPar) -> Result<T> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the bytes are the value's own, and are a `T` if nothing failed.
        unsafe {
            self.0.download(0, value.as_mut_ptr().cast(), size_of::<T>())?;
            gpu.wait().map(|()| value.assume_init())
        }
    }
}
