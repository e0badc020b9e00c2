//! Every call, with its first allocation refused, then its second, and so on.

use std::alloc::Layout;
use std::fmt::Debug;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use impel_core::backend::DeviceId;
use impel_core::prelude::*;
use impel_core::{Error, LimitedResource, Result, SharedResource};

use crate::Case;
use crate::support::{capped, random};

/// Several tiles on every backend.
fn len() -> usize {
    capped(40_003)
}

/// The most of those that fill three columns.
fn cells() -> usize {
    len() / 3 * 3
}

fn columns(width: usize) -> Axis {
    Axis::new(&[len() / width, width], 0)
}

const SEGMENTS: usize = 300;

/// The arguments of the calls.
struct Data<S: System> {
    a: Vector<u32, S>,
    b: Vector<u32, S>,
    out: Vector<u32, S>,
    pairs: Vector<(u32, u32), S>,
    blocks: Vector<[u32; 16], S>,
    /// Each position once.
    indices: Vector<u32, S>,
    /// Of segments of every small length, zero too.
    offsets: Vector<u32, S>,
}

impl<S: System> Data<S> {
    fn new(exec: &impl ExecutionPolicy<System = S>) -> Result<Self> {
        let words = |shift: u32| exec.upload(&random(len(), |bits| (bits >> shift) as u32 % 4));
        let offset = |at: usize| (at.pow(2) * len() * 3 / 4 / SEGMENTS.pow(2)) as u32;
        let [evens, odds] = [0, 1].map(|first| (first..len() as u32).step_by(2));
        Ok(Self {
            a: words(0)?,
            b: words(10)?,
            out: words(20)?,
            offsets: exec.upload(&Vec::from_iter((0..=SEGMENTS).map(offset)))?,
            pairs: exec.upload(&vec![(7, 8); len()])?,
            blocks: exec.upload(&random(100, |bits| [bits as u32; 16]))?,
            indices: exec.upload(&Vec::from_iter(evens.chain(odds.rev())))?,
        })
    }

    fn contents(&self) -> Result<impl PartialEq + use<S>> {
        let words = [&self.a, &self.b, &self.out, &self.indices].map(Vector::to_vec);
        Ok((words, self.pairs.to_vec()?, self.blocks.to_vec()?))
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

fn odd<S>() -> impl OpOn<S, (u32,), Output = bool> {
    <crate::kinds::Words as crate::kinds::Kind>::has_odd_key()
}

// Where a call leaves some items unspecified, they are then filled in.
calls! { |exec, d|
    vector(len()).and_then(|mut v: Vector<u8, _>| v.resize(2 * len(), 1).and(v.try_clone()));
    upload(&[1u32, 2, 3]);
    collect(&d.a);
    adopt(vec![1u32, 2, 3]);
    extend(&mut exec.vector(1)?, &d.a);
    batch(|exec| exec.inclusive_scan(&d.a, &mut d.out, Plus));
    // SAFETY: it is freed once.
    malloc(len()).map(|ptr| unsafe { exec.free::<u8>(ptr) });

    transform(&d.a, &mut d.out, op!(|x| x + 1));
    transform_in_place(&mut d.a, op!(|x| x + 1));
    update(&d.a, &mut d.b, Plus);
    for_each(&mut d.a, op!(|x| *x += 1));
    copy(d.a.rev(), &mut d.out);
    fill(&mut d.out, 1);
    reverse(&mut d.a);
    swap_ranges(&mut d.a, &mut d.b);
    replace_if(&mut d.a, 8, odd());
    adjacent_difference(&d.a, &mut d.out, Plus);
    scatter(zip((&d.a, &d.b)), &d.indices, &mut d.pairs);

    inclusive_scan(&d.a, &mut d.out, Plus);
    inclusive_scan_from(&d.a, &mut d.out, 1, Plus);
    exclusive_scan(&d.a, &mut d.out, 1, Plus);
    inclusive_scan_in_place(&mut d.a, Plus);
    exclusive_scan_in_place(&mut d.a, 1, Plus);

    reduce(&d.a, 1, Plus);
    reduce_unseeded(&d.a, Plus);
    reduce_into(&d.a, d.out.slice_mut(..1), 1, Plus);
    count_if(&d.a, odd());
    min_element(&d.a);
    max_element(&d.a);
    minmax_element(&d.a);

    find_if(&d.a, odd());
    any_of(&d.a, odd());
    none_of(&d.a, odd());
    all_of(&d.a, odd());
    equal(&d.a, &d.b);
    mismatch(&d.a, &d.b);
    is_partitioned(&d.a, odd());
    partition_point(&d.a, odd());

    inclusive_scan_by_key(&d.a, &d.b, &mut d.out, Plus);
    exclusive_scan_by_key(&d.a, &d.b, &mut d.out, 1, Plus);
    inclusive_scan_by_key_in_place(&d.a, &mut d.b, Plus);
    exclusive_scan_by_key_in_place(&d.a, &mut d.b, 1, Plus);
    reduce_by_key(&d.a, &d.indices, &mut d.b, &mut d.out, Plus);
    run_length_encode(&d.a, &mut d.b, &mut d.out);

    counts_to_offsets(d.a.slice(1..), &mut d.out);
    segmented_reduce(&d.a, &d.offsets, d.out.slice_mut(..SEGMENTS), 1, Plus);
    segmented_inclusive_scan(&d.a, &d.offsets, &mut d.out, Plus);
    segmented_exclusive_scan(&d.a, &d.offsets, &mut d.out, 1, Plus);
    expand(&d.offsets, &mut d.pairs);

    copy_if(&d.a, &mut d.out, odd());
    filter(&d.a, odd());
    remove_if(&mut d.a, odd()).and_then(|kept| exec.fill(d.a.slice_mut(kept..), 0));
    remove_flagged(&mut d.a, d.b.map(odd::<P::System>())).and_then(|kept| exec.fill(d.a.slice_mut(kept..), 0));
    partition(&mut d.a, odd());
    partition_flagged(&mut d.a, d.b.map(odd::<P::System>()));
    partition_copy(&d.a, &mut d.b, &mut d.out, odd());
    unique(&mut d.a).and_then(|kept| exec.fill(d.a.slice_mut(kept..), 0));
    unique_copy(&d.a, &mut d.out);
    unique_by_key(&mut d.a, &mut d.b).and_then(|kept| exec.fill(zip((d.a.slice_mut(kept..), d.b.slice_mut(kept..))), (0, 0)));

    scatter_if(zip((&d.a, &d.b)), &d.indices, d.a.map(odd::<P::System>()), &mut d.pairs);
    scatter_reduce(&d.a, &d.b, &mut d.out, op!(|a, b| a * 3 % 1000 + b));
    scatter_reduce_if(&d.a, &d.b, d.indices.map(odd::<P::System>()), &mut d.out, Plus);
    histogram_even(&d.a, d.out.slice_mut(..3), 0..3);
    histogram_range(&d.a, d.offsets.slice(..9), d.out.slice_mut(..8));

    sort(&mut d.indices);
    sort_on(&mut d.blocks, op!(|block: [u32; 16]| block[0]));
    sort_by_key(&mut d.a, &mut d.indices);
    argsort(&d.a, &mut d.out);
    segmented_sort(&mut d.indices, &d.offsets);
    segmented_sort_by_key(&mut d.a, &mut d.indices, &exec.upload(&[5, len() as u32])?);
    top_k(&d.indices, d.out.slice_mut(..9));
    nth_smallest(&d.indices, 9);
    reduce_along(&d.a, columns(1), d.out.slice_mut(..1), 1, Plus);
    inclusive_scan_along(d.a.slice(..cells()), columns(3), d.out.slice_mut(..cells()), Plus);
    exclusive_scan_along(&d.a, columns(1), &mut d.out, 1, Plus);
    inclusive_scan_along_in_place(&mut d.a, columns(1), Plus);
    exclusive_scan_along_in_place(&mut d.a, columns(1), 1, Plus);
    sort_along(d.indices.slice_mut(..cells()), columns(3));
    argsort_along(d.a.slice(..cells()), columns(3), d.out.slice_mut(..cells()));
    top_k_along(d.indices.slice(..cells()), columns(3), 5, d.b.slice_mut(..15), d.out.slice_mut(..15));
    transpose(d.a.slice(..cells()), [cells() / 3, 3], d.out.slice_mut(..cells()));
    is_sorted(&d.a);
    is_sorted_until(&d.a);
    shuffle(&mut d.indices, 1);

    lower_bound(&d.offsets, &d.indices, &mut d.out);
    upper_bound(&d.offsets, &d.indices, &mut d.out);
    binary_search(&d.offsets, &d.indices, d.out.map_output(op!(|found: bool| found as u32)));
    merge(&d.offsets, &d.offsets, d.out.slice_mut(..2 * SEGMENTS + 2));
    merge_by_key(&d.offsets, &d.offsets, &d.offsets, &d.offsets, discard(), d.out.slice_mut(..2 * SEGMENTS + 2));
    set_union(&d.offsets, d.offsets.slice(9..), &mut d.out);
    set_intersection(&d.offsets, d.offsets.slice(9..), &mut d.out);
    set_difference(&d.offsets, d.offsets.slice(9..), &mut d.out);
    set_symmetric_difference(&d.offsets, d.offsets.slice(9..), &mut d.out);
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
