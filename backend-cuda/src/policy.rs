use std::borrow::Borrow;
use std::fmt;
use std::sync::{Arc, Weak};

use impel_core::{Result, SharedResource};
use parking_lot::Mutex;

use crate::runtime::{Launcher, Queue, SharedWorkspace};
use crate::stream::Shared;
use crate::{Cuda, Stream};

/// Runs on one NVIDIA GPU, of compute capability 7.5 or later.
///
/// Each policy from [`new`](Self::new) has a stream of its own, which its clones share. Any
/// policy can use the vectors of any other on the same GPU.
///
/// The first call with a given combination of algorithm, views and operator compiles a kernel,
/// which is then kept in memory and on disk. No value in a kernel may exceed 4,096 bytes, and the
/// values that one call captures may not exceed 4,000 together.
///
/// ```no_run
/// # use impel_cuda::CudaPar;
/// # use impel_core::{self as impel, prelude::*};
/// let gpu = CudaPar::new(0)?;
/// let mut v = gpu.upload(&[3, 1, 4])?;
/// gpu.inclusive_scan_in_place(&mut v, Plus)?;
/// assert_eq!(v.to_vec()?, [3, 4, 8]);
/// # Ok::<(), impel::Error>(())
/// ```
#[derive(Clone)]
pub struct CudaPar {
    stream: Stream,
    own: Option<(Arc<Own>, SharedWorkspace)>,
    pub(crate) waits: bool,
}

/// A resource in place of the GPU's pool, and the scratch that each stream has taken from it.
struct Own {
    resource: SharedResource<Cuda>,
    workspaces: Mutex<Vec<(Weak<Shared>, SharedWorkspace)>>,
}

impl Own {
    fn on(self: &Arc<Self>, stream: &Stream) -> (Arc<Self>, SharedWorkspace) {
        let new = || stream.0.queue.device.workspaces.add();
        let mut workspaces = self.workspaces.lock();
        workspaces.retain(|(stream, _)| stream.strong_count() > 0);
        let (_, workspace) =
            match workspaces.iter().find(|it| it.0.as_ptr() == Arc::as_ptr(&stream.0)) {
                Some(known) => known,
                None => &*workspaces.push_mut((Arc::downgrade(&stream.0), new())),
            };
        (Arc::clone(self), Arc::clone(workspace))
    }
}

impl CudaPar {
    /// Opens the GPU with this number.
    ///
    /// # Errors
    /// [`NoDriver`](impel_core::Error::NoDriver), [`NoDevice`](impel_core::Error::NoDevice),
    /// [`NoCompiler`](impel_core::Error::NoCompiler) and
    /// [`VersionMismatch`](impel_core::Error::VersionMismatch) each say what to install.
    pub fn new(ordinal: usize) -> Result<Self> {
        Stream::new(ordinal).map(Self::from)
    }

    /// The same policy on another stream, and on that stream's GPU.
    ///
    /// ```no_run
    /// # use impel_cuda::{CudaPar, Stream};
    /// # use impel_core::{self as impel, prelude::*};
    /// let (gpu, stream) = (CudaPar::new(0)?, Stream::new(0)?);
    /// let v = gpu.upload(&[3, 1, 4])?;
    /// assert_eq!(gpu.on(&stream).reduce(&v, 0, Plus)?, 8);
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[must_use]
    pub fn on(&self, stream: impl Borrow<Stream>) -> Self {
        let stream = stream.borrow().clone();
        Self { own: self.own.as_ref().map(|(own, _)| own.on(&stream)), stream, waits: self.waits }
    }

    /// The same policy, with calls that return once their work is queued.
    ///
    /// Whatever later uses, reads or drops a vector still comes after that work, on any stream or
    /// thread. A call waits anyway if it returns a value, or touches memory that impel does not own.
    ///
    /// A fault or bad index in queued work is the error of the next call that waits on its stream:
    /// [`synchronize`](impel_core::ExecutionPolicy::synchronize), any other waiting call of a
    /// policy, or a read, printing included, of a vector that such work wrote.
    ///
    /// ```no_run
    /// # use impel_cuda::CudaPar;
    /// # use impel_core::{self as impel, prelude::*};
    /// let gpu = CudaPar::new(0)?.nosync();
    /// let (mut x, mut sum) = (gpu.upload(&[1.0, 3.0])?, gpu.vector::<f32>(1)?);
    /// gpu.reduce_into(&x, &mut sum, 0.0, Plus)?;
    /// gpu.transform_in_place(&mut x, op!(|x| x / sum[0]))?;
    /// assert_eq!(x.to_vec()?, [0.25, 0.75]); // the only wait since the upload
    /// # Ok::<(), impel::Error>(())
    /// ```
    #[must_use]
    #[doc(alias = "par_nosync")]
    pub fn nosync(&self) -> Self {
        Self { waits: false, ..self.clone() }
    }

    /// The stream that it runs on.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    pub(crate) fn queue(&self) -> &Arc<Queue> {
        &self.stream.0.queue
    }

    pub(crate) fn taking_from(&self, resource: SharedResource<Cuda>) -> Self {
        let own = Arc::new(Own { resource, workspaces: Mutex::default() });
        Self { own: Some(own.on(&self.stream)), ..self.clone() }
    }

    pub(crate) fn own_resource(&self) -> Option<&SharedResource<Cuda>> {
        self.own.as_ref().map(|(own, _)| &own.resource)
    }

    pub(crate) fn launcher(&self) -> Launcher<'_> {
        let workspace = self.own.as_ref().map_or(&self.stream.0.workspace, |(_, own)| own);
        Launcher {
            queue: self.queue(),
            workspace,
            resource: self.own_resource(),
            waits: self.waits,
        }
    }
}

/// A policy on that stream.
impl From<Stream> for CudaPar {
    fn from(stream: Stream) -> Self {
        Self { stream, own: None, waits: true }
    }
}

/// Shows the GPU's number and model, and which NVRTC compiles for it.
impl fmt::Debug for CudaPar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.queue().device;
        let ((major, minor), path) = (device.nvrtc.version, device.nvrtc.path.display());
        write!(f, "CudaPar({}: {}, sm_{}, ", device.id, device.model, device.architecture)?;
        write!(f, "NVRTC {major}.{minor} from {path})")
    }
}
