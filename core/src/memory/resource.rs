//! Where memory comes from.

use std::alloc::{self, Layout};
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::system::DeviceId;
use crate::{Error, Host, Result};

/// A source of raw memory in the system `S`, for the vectors and scratch of a policy made by
/// [`with_resource`](crate::ExecutionPolicy::with_resource).
///
/// It need know nothing of streams: impel hands memory back only when no queued work uses it.
///
/// ```
/// # use impel_core as impel;
/// use std::{alloc::Layout, ptr::NonNull};
/// use impel::{Result, SharedResource, backend::DeviceId, prelude::*};
///
/// struct Logged<S>(SharedResource<S>);
///
/// // SAFETY: it forwards to a resource.
/// unsafe impl<S: System> MemoryResource<S> for Logged<S> {
///     fn device(&self) -> DeviceId {
///         self.0.device()
///     }
///     fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
///         println!("{} bytes", layout.size());
///         self.0.allocate(layout)
///     }
///     unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
///         unsafe { self.0.deallocate(address, layout) }
///     }
/// }
///
/// Seq.with_resource(Logged(Seq.resource())).vector::<u32>(100)?;
/// # Ok::<(), impel::Error>(())
/// ```
///
/// # Safety
/// `device` never changes. `allocate` gives memory of that layout on that device, which is ready
/// for use and which nothing else touches until it is handed back.
#[doc(alias = "memory_resource")]
pub unsafe trait MemoryResource<S>: Send + Sync + 'static {
    /// The device that the memory is on.
    fn device(&self) -> DeviceId;

    /// Allocates, or fails with [`Error::OutOfMemory`]. impel never asks for zero bytes.
    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>>;

    /// Takes memory back.
    ///
    /// # Safety
    /// This resource gave `address` for `layout`, and the memory is no longer in use.
    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout);

    /// How much memory it has out and how much it holds, if it keeps count.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::{LimitedResource, SharedResource, backend::DeviceId}, std::alloc::Layout};
    /// let unused = LimitedResource::bytes(Seq.resource(), 100);
    /// assert_eq!(unused.usage(), Some(impel::Usage { in_use: 0, reserved: 0 }));
    /// ```
    fn usage(&self) -> Option<Usage> {
        None
    }

    /// Gives up the memory that it holds but does not have out.
    ///
    /// ```
    /// # use impel_core::{self as impel, prelude::*};
    /// # use {impel::{LimitedResource, SharedResource, backend::DeviceId}, std::alloc::Layout};
    /// /// Leaves the memory of dropped vectors to other programs.
    /// fn rest(exec: &impl ExecutionPolicy) -> impel::Result<()> {
    ///     exec.resource().trim()
    /// }
    /// # rest(&Seq)?;
    /// # Ok::<(), impel::Error>(())
    /// ```
    fn trim(&self) -> Result<()> {
        Ok(())
    }
}

/// What [`MemoryResource::usage`] gives, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Allocated and not yet handed back.
    pub in_use: usize,
    /// That, and what is kept for later allocations.
    pub reserved: usize,
}

/// A handle to a [`MemoryResource`] of any type. Clones share the resource.
pub struct SharedResource<S> {
    /// `None` is the global allocator.
    shared: Option<Arc<dyn MemoryResource<AnySystem>>>,
    system: PhantomData<fn() -> S>,
}

impl SharedResource<Host> {
    /// The program's global allocator, which host policies use by default.
    pub const GLOBAL: Self = Self { shared: None, system: PhantomData };
}

impl<S: 'static> SharedResource<S> {
    /// Takes over `resource`.
    pub fn new(resource: impl MemoryResource<S>) -> Self {
        Self { shared: Some(Arc::new(Untyped(resource, PhantomData))), system: PhantomData }
    }

    /// The same resource under another system, for a backend that wraps another. Its device
    /// stays the same, and is checked at each allocation.
    pub fn cast<T>(self) -> SharedResource<T> {
        SharedResource { shared: self.shared, system: PhantomData }
    }

    #[inline]
    pub(crate) fn is_global(&self) -> bool {
        self.shared.is_none()
    }

    fn get(&self) -> &dyn MemoryResource<AnySystem> {
        self.shared.as_deref().unwrap_or(&GlobalAllocator)
    }
}

impl<S> Clone for SharedResource<S> {
    fn clone(&self) -> Self {
        Self { shared: self.shared.clone(), system: PhantomData }
    }
}

impl Default for SharedResource<Host> {
    fn default() -> Self {
        Self::GLOBAL
    }
}

impl<S: 'static> fmt::Debug for SharedResource<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedResource({})", self.device())
    }
}

enum AnySystem {}

struct Untyped<R, S>(R, PhantomData<fn() -> S>);

macro_rules! forward {
    ([$($generics:tt)*] $System:ty, $Wrapper:ty, |$it:ident| $inner:expr) => {
        // SAFETY: each method forwards to a resource.
        unsafe impl<$($generics)*> MemoryResource<$System> for $Wrapper {
            fn device(&self) -> DeviceId {
                let $it = self;
                $inner.device()
            }

            fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
                let $it = self;
                $inner.allocate(layout)
            }

            unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
                let $it = self;
                // SAFETY: the caller got the block from us, and we from the inner resource, with this layout.
                unsafe { $inner.deallocate(address, layout) }
            }

            fn usage(&self) -> Option<Usage> {
                let $it = self;
                $inner.usage()
            }

            fn trim(&self) -> Result<()> {
                let $it = self;
                $inner.trim()
            }
        }
    };
}
forward!([S: 'static] S, SharedResource<S>, |it| it.get());
forward!([S, R: MemoryResource<S> + ?Sized] S, Arc<R>, |it| **it);
forward!([S: 'static, R: MemoryResource<S>] AnySystem, Untyped<R, S>, |it| it.0);

struct GlobalAllocator;

// SAFETY: the global allocator keeps these promises.
unsafe impl MemoryResource<AnySystem> for GlobalAllocator {
    fn device(&self) -> DeviceId {
        DeviceId::HOST
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        if layout.size() == 0 {
            return Ok(layout.dangling_ptr());
        }
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc(layout) })
            .inspect(|&address| super::huge_pages::advise(address, layout.size()))
            .ok_or(Error::out_of_memory(layout, DeviceId::HOST))
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        if layout.size() > 0 {
            // SAFETY: the caller got the block from us, and we from `alloc`, with this layout.
            unsafe { alloc::dealloc(address.as_ptr(), layout) }
        }
    }
}
