//! Every call, with its first allocation refused, then its second, and so on.

use std::alloc::Layout;
use std::fmt::Debug;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use impel_core::backend::DeviceId;
use impel_core::prelude::*;
use impel_core::{Error, LimitedResource, Result, SharedResource};

use crate::Case;
use crate::support::random;

/// Several tiles on every backend.
const LEN: usize = 40_003;

/// The arguments of the calls.
struct Data<S: System> {
    a: Vector<u32, S>,
    b: Vector<u32, S>,
    out: Vector<u32, S>,
    pairs: Vector<(u32, u32), S>,
    /// Each position once.
    indices: Vector<u32, S>,
}

impl<S: System> Data<S> {
    fn new(exec: &impl ExecutionPolicy<System = S>) -> Result<Self> {
        let words = |shift: u32| exec.upload(&random(LEN, |bits| (bits >> shift) as u32 % 1000));
        Ok(Self {
            a: words(0)?,
            b: words(10)?,
            out: words(20)?,
            pairs: exec.upload(&[(7, 8); LEN])?,
            indices: exec.upload(&Vec::from_iter((0..LEN).map(|i| (i * 7 % LEN) as u32)))?,
        })
    }

    fn contents(&self) -> Result<impl PartialEq + use<S>> {
        Ok(([&self.a, &self.b, &self.out].map(Vector::to_vec), self.pairs.to_vec()?))
    }
}

/// Gives what the call returns, as text.
type Call<P> = fn(&P, &mut Data<<P as impel_core::backend::Backend>::System>) -> Result<String>;

/// Makes a case of each call, under the name of its method.
macro_rules! calls {
    (|$exec:ident, $d:ident| $($method:ident($($argument:expr),*) $(.$then:ident($($extra:expr),*))*;)+) => {
        pub fn cases<P: ExecutionPolicy>() -> Vec<Case<P>> {
            vec![$((concat!("out_of_memory::", stringify!($method)).into(), |exec| {
                check(exec, |$exec, $d| {
                    let _ = &$d;
                    $exec.$method($($argument),*)$(.$then($($extra),*))*.map(text)
                })
            })),+]
        }
    };
}

fn text(result: impl Debug) -> String {
    format!("{result:?}")
}

calls! { |exec, d|
    vector(LEN).and_then(|mut v: Vector<u8, _>| v.resize(2 * LEN, 1).and(v.try_clone()));
    upload(&[1u32, 2, 3]);
    collect(&d.a);
    // SAFETY: it is freed once.
    malloc(LEN).map(|ptr| unsafe { exec.free::<u8>(ptr) });

    transform(&d.a, &mut d.out, op!(|x| x + 1));
    transform_in_place(&mut d.a, op!(|x| x + 1));
    copy(d.a.rev(), &mut d.out);
    fill(&mut d.out, 1);
    scatter(zip((&d.a, &d.b)), &d.indices, &mut d.pairs);

    inclusive_scan(&d.a, &mut d.out, Plus);
    inclusive_scan_from(&d.a, &mut d.out, 1, Plus);
    exclusive_scan(&d.a, &mut d.out, 1, Plus);
    inclusive_scan_in_place(&mut d.a, Plus);
    exclusive_scan_in_place(&mut d.a, 1, Plus);

    reduce(&d.a, 1, Plus);
    reduce_unseeded(&d.a, Plus);
    reduce_into(&d.a, d.out.slice_mut(..1), 1, Plus);
}

fn check<P: ExecutionPolicy>(exec: &P, call: Call<P>) -> Result<()> {
    let mut data = Data::new(exec)?;
    let (before, result, after) = (data.contents()?, call(exec, &mut data)?, data.contents()?);
    for allowed in 0.. {
        let limited = LimitedResource::allocations(exec.resource(), allowed);
        let watched = Arc::new(Watched { limited, refused: Mutex::default() });
        let mut data = Data::new(exec)?;
        let outcome = call(&exec.with_resource(Arc::clone(&watched)), &mut data);

        let refused = watched.refused.lock().expect("nothing panicked").clone();
        match outcome {
            // A backend may do without some scratch, as `Par` does by using fewer threads.
            Ok(found) => assert!(found == result && data.contents()? == after, "a wrong result"),
            Err(Error::OutOfMemory { bytes, device }) => {
                assert!(refused.contains(&(bytes as usize)) && device == exec.device());
                assert!(data.contents()? == before, "allocation {allowed} failed after a write");
            }
            Err(other) => return Err(other),
        }
        let in_use = watched.limited.usage().map(|usage| usage.in_use);
        assert_eq!(in_use, Some(0), "a leak with {allowed} allocations allowed");
        if refused.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Notes the sizes that the limit refuses.
struct Watched<S> {
    limited: LimitedResource<SharedResource<S>>,
    refused: Mutex<Vec<usize>>,
}

// SAFETY: it forwards to a resource.
unsafe impl<S: System> MemoryResource<S> for Watched<S> {
    fn device(&self) -> DeviceId {
        self.limited.device()
    }

    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>> {
        let note = |_: &Error| self.refused.lock().expect("nothing panicked").push(layout.size());
        self.limited.allocate(layout).inspect_err(note)
    }

    unsafe fn deallocate(&self, address: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.limited.deallocate(address, layout) }
    }
}
