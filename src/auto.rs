//! The policy that picks its backend at run time.

use std::alloc::Layout;
use std::sync::Arc;

use impel_core::backend::{
    Backend, Contents, DeviceId, Memory, Order, ScanKind, SelectSystem, SetOperation, Sink, View,
};
use once_cell::sync::OnceCell;

use crate::{
    BinaryOp, Cross, Element, Error, ExecutionPolicy, Host, IndexType, Op, Ptr, Result, Seq,
    SharedResource, System,
};

/// The memory of whichever backend an [`Auto`] picked. It is the same type under every set of
/// features, so turning one on never changes what compiles.
///
/// ```
/// # use impel::prelude::*;
/// struct Particles {
///     masses: Vector<f32, AutoSystem>,
/// }
///
/// let particles = Particles { masses: Auto::new()?.upload(&[1.0, 2.5])? };
/// assert_eq!(particles.masses.get(1)?, 2.5);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum AutoSystem {}

impl System for AutoSystem {}

macro_rules! routes_with {
    ($Other:ty) => {
        // SAFETY: nothing is overridden.
        unsafe impl SelectSystem<$Other> for AutoSystem {
            type Selected = Cross<Self, $Other>;
        }
        // SAFETY: nothing is overridden.
        unsafe impl SelectSystem<AutoSystem> for $Other {
            type Selected = Cross<Self, AutoSystem>;
        }
    };
}
routes_with!(Host);
#[cfg(feature = "cuda-unversioned")]
routes_with!(crate::Cuda);

/// Runs on the best backend that is enabled and works here: the first GPU, else all cores, else
/// one thread.
///
/// ```
/// use impel::prelude::*;
///
/// let exec = Auto::new()?;
/// if let Some(reason) = exec.why_not_gpu() {
///     println!("running on {}: {reason}", exec.name());
/// }
/// assert_eq!(exec.reduce(counting(1..4), 0, Plus)?, 6);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Auto {
    chosen: Chosen,
    why_not_gpu: Option<Arc<Error>>,
}

#[derive(Clone, Debug)]
enum Chosen {
    Seq(Seq),
    #[cfg(feature = "cpu")]
    Cpu(crate::Par),
    #[cfg(feature = "cuda-unversioned")]
    Cuda(crate::CudaPar),
}

impl Chosen {
    fn named(name: &str) -> Result<Self> {
        match name {
            "seq" => Ok(Self::Seq(Seq)),
            #[cfg(feature = "cpu")]
            "cpu" => Ok(Self::Cpu(crate::Par::new())),
            #[cfg(feature = "cuda-unversioned")]
            "cuda" => crate::CudaPar::new(0).map(Self::Cuda),
            _ if ["cpu", "cuda"].contains(&name) => {
                Err(Error::UnknownBackend(format!("impel was built without its `{name}` feature")))
            }
            _ => Err(Error::UnknownBackend(format!(
                "IMPEL_BACKEND is `{name}`, but must be `seq`, `cpu` or `cuda`"
            ))),
        }
    }
}

impl Auto {
    /// Picks a backend. The variable `IMPEL_BACKEND`, if set, names it: `seq`, `cpu` or `cuda`.
    ///
    /// # Errors
    /// Only if `IMPEL_BACKEND` names a backend that is unknown, not enabled or unable to start.
    ///
    /// ```
    /// # use impel::prelude::*;
    /// let exec = Auto::new()?;
    /// assert!(["seq", "cpu", "cuda"].contains(&exec.name()));
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn new() -> Result<Self> {
        if let Some(name) = std::env::var_os("IMPEL_BACKEND").filter(|name| !name.is_empty()) {
            return Ok(Self { chosen: Chosen::named(&name.to_string_lossy())?, why_not_gpu: None });
        }
        Ok(match Chosen::named("cuda") {
            Ok(chosen) => Self { chosen, why_not_gpu: None },
            Err(reason) => Self {
                chosen: Chosen::named("cpu").unwrap_or(Chosen::Seq(Seq)),
                why_not_gpu: Some(Arc::new(reason)),
            },
        })
    }

    /// Why the GPU was passed over. `None` if it was chosen, or if `IMPEL_BACKEND` made the choice.
    ///
    /// ```
    /// # use impel::prelude::*;
    /// if let Some(reason) = Auto::new()?.why_not_gpu() {
    ///     eprintln!("running on the host: {reason}");
    /// }
    /// # Ok::<(), impel::Error>(())
    /// ```
    pub fn why_not_gpu(&self) -> Option<&Error> {
        self.why_not_gpu.as_deref()
    }
}

macro_rules! forward {
    ($auto:ident.$($call:tt)+) => {
        match &$auto.chosen {
            Chosen::Seq(backend) => backend.$($call)+,
            #[cfg(feature = "cpu")]
            Chosen::Cpu(backend) => backend.$($call)+,
            #[cfg(feature = "cuda-unversioned")]
            Chosen::Cuda(backend) => backend.$($call)+,
        }
    };
}

// Forwards the provided methods too, or the backends' own versions of them would be lost.
#[deny(clippy::missing_trait_methods)]
// SAFETY: each method forwards to a backend. The safe layer has checked that the arguments are on
// its device, and no plain closure runs on `AutoSystem`.
unsafe impl Backend for Auto {
    const NAME: &'static str = "auto";
    type System = AutoSystem;

    fn device(&self) -> DeviceId {
        forward!(self.device())
    }

    fn allocate(&self, layout: Layout, contents: Contents) -> Result<Box<dyn Memory>> {
        forward!(self.allocate(layout, contents))
    }

    fn raw_resource(&self) -> SharedResource<AutoSystem> {
        forward!(self.raw_resource().cast())
    }

    fn raw_with_resource(&self, resource: SharedResource<AutoSystem>) -> Self {
        let chosen = match &self.chosen {
            Chosen::Seq(seq) => Chosen::Seq(seq.raw_with_resource(resource.cast())),
            #[cfg(feature = "cpu")]
            Chosen::Cpu(par) => Chosen::Cpu(par.raw_with_resource(resource.cast())),
            #[cfg(feature = "cuda-unversioned")]
            Chosen::Cuda(gpu) => Chosen::Cuda(gpu.raw_with_resource(resource.cast())),
        };
        Self { chosen, why_not_gpu: self.why_not_gpu.clone() }
    }

    fn raw_synchronize(&self) -> Result<()> {
        forward!(self.raw_synchronize())
    }

    unsafe fn raw_copy<V: View, O: Sink<Item = V::Item>>(
        &self,
        input: &V,
        output: &O,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_copy(input, output)) }
    }

    unsafe fn raw_scan<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        kind: ScanKind<V::Item>,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_scan(input, output, kind, op)) }
    }

    unsafe fn raw_scatter<V, O>(&self, moves: &V, output: &O) -> Result<()>
    where
        V: View<Item = (bool, usize, O::Item)>,
        O: Sink,
    {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_scatter(moves, output)) }
    }

    unsafe fn raw_update<D, F>(&self, data: &D, op: &F) -> Result<()>
    where
        D: View + Sink,
        F: Op<(D::Item,), Output = D::Item>,
    {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_update(data, op)) }
    }

    unsafe fn raw_reduce<V: View, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        init: Option<V::Item>,
        op: &F,
    ) -> Result<V::Item> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_reduce(input, init, op)) }
    }

    unsafe fn raw_reduce_into<V: View, O: Sink<Item = V::Item>, F: BinaryOp<V::Item>>(
        &self,
        input: &V,
        output: &O,
        init: V::Item,
        op: &F,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_reduce_into(input, output, init, op)) }
    }

    unsafe fn raw_partition<T: Element>(
        &self,
        items: &impl View<Item = (bool, T)>,
        yes: &impl Sink<Item = T>,
        no: &impl Sink<Item = T>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_partition(items, yes, no)) }
    }

    unsafe fn raw_partition_in_place<D: View + Sink>(
        &self,
        items: &impl View<Item = (bool, D::Item)>,
        data: &D,
        no: &impl Sink<Item = D::Item>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_partition_in_place(items, data, no)) }
    }

    unsafe fn raw_scan_runs<T: Element>(
        &self,
        heads: &impl View<Item = bool>,
        values: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_scan_runs(heads, values, output, init, op)) }
    }

    unsafe fn raw_reduce_runs<K: View, V: View>(
        &self,
        heads: &impl View<Item = bool>,
        keys: (&K, &impl Sink<Item = K::Item>),
        values: (&V, &impl Sink<Item = V::Item>),
        op: &impl BinaryOp<V::Item>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_reduce_runs(heads, keys, values, op)) }
    }

    unsafe fn raw_scan_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: Option<T>,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_scan_segments(values, offsets, output, init, op)) }
    }

    unsafe fn raw_reduce_segments<T: Element>(
        &self,
        values: &impl View<Item = T>,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = T>,
        init: T,
        op: &impl BinaryOp<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_reduce_segments(values, offsets, output, init, op)) }
    }

    unsafe fn raw_expand(
        &self,
        offsets: &impl View<Item = usize>,
        output: &impl Sink<Item = (usize, usize)>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_expand(offsets, output)) }
    }

    unsafe fn raw_scatter_reduce<I: IndexType, D: View + Sink>(
        &self,
        moves: &impl View<Item = (bool, I, D::Item)>,
        data: &D,
        op: &impl BinaryOp<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_scatter_reduce(moves, data, op)) }
    }

    unsafe fn raw_sort<D: View + Sink>(&self, data: &D, order: &impl Order<D::Item>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_sort(data, order)) }
    }

    unsafe fn raw_sort_segments<D: View + Sink>(
        &self,
        data: &D,
        offsets: &impl View<Item = usize>,
        order: &impl Order<D::Item>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_sort_segments(data, offsets, order)) }
    }

    unsafe fn raw_merge<T: Element>(
        &self,
        a: &impl View<Item = T>,
        b: &impl View<Item = T>,
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_merge(a, b, output, order)) }
    }

    unsafe fn raw_set_operation<T: Element>(
        &self,
        operation: SetOperation,
        inputs: (&impl View<Item = T>, &impl View<Item = T>),
        output: &impl Sink<Item = T>,
        order: &impl Order<T>,
    ) -> Result<usize> {
        // SAFETY: the caller's promise.
        unsafe { forward!(self.raw_set_operation(operation, inputs, output, order)) }
    }

    fn raw_most_items(&self) -> usize {
        forward!(self.raw_most_items())
    }

    fn raw_as_one_call<R>(&self, steps: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        match &self.chosen {
            #[cfg(feature = "cuda-unversioned")]
            Chosen::Cuda(gpu) => gpu.raw_as_one_call(|gpu| {
                steps(&Self { chosen: Chosen::Cuda(gpu.clone()), why_not_gpu: None })
            }),
            _ => steps(self),
        }
    }

    fn raw_name(&self) -> &'static str {
        forward!(self.raw_name())
    }
}

/// [`malloc`](ExecutionPolicy::malloc) on one [`Auto`] that the whole process shares.
///
/// ```
/// use impel::prelude::*;
///
/// let p = device_malloc::<u32>(4)?;
/// // SAFETY: `p` points to four items, and is freed once.
/// unsafe {
///     assign_value(p.add(3), &7)?;
///     assert_eq!(Auto::new()?.reduce(p.as_slice(4), 0, Plus)?, 7);
///     device_free(p);
/// }
/// # Ok::<(), impel::Error>(())
/// ```
pub fn device_malloc<T: Element>(len: usize) -> Result<Ptr<T, AutoSystem>> {
    SHARED.get_or_try_init(Auto::new)?.malloc(len)
}

/// Frees what [`device_malloc`] gave.
///
/// # Safety
/// `ptr` comes from `device_malloc`, perhaps cast, and its memory is not used again.
///
/// ```
/// # use impel::prelude::*;
/// let bytes = device_malloc::<u8>(64)?;
/// // SAFETY: it is not used again.
/// unsafe { device_free(bytes.cast::<f32>()) };
/// # Ok::<(), impel::Error>(())
/// ```
pub unsafe fn device_free<T: Element>(ptr: Ptr<T, AutoSystem>) {
    if let Some(shared) = SHARED.get() {
        // SAFETY: the caller's promise.
        unsafe { shared.free(ptr) }
    }
}

static SHARED: OnceCell<Auto> = OnceCell::new();
