//! Vectors, copies, raw pointers and allocators.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use impel_core::backend::DeviceId;
use impel_core::prelude::*;
use impel_core::{Cross, Error, LimitedResource, Result, Same};

use crate::support::{FEW_LENGTHS, assert_holds, random};

cases![
    new_vectors_are_zeroed,
    items_survive_a_round_trip,
    get_and_set_check_their_index,
    resize_keeps_and_fills,
    growth_is_amortised,
    capacity_is_reserved_and_given_back,
    a_vec_is_adopted_and_returned,
    a_clone_has_its_own_memory,
    copies_reach_parts,
    copies_check_their_lengths,
    systems_are_selected,
    debug_shows_the_items,
    raw_pointers_work_in_algorithms,
    malloc_suits_any_element,
    allocators_rebind_and_compare,
    an_impossible_size_is_an_error,
    vectors_come_from_the_resource,
    scratch_comes_from_the_resource,
    vectors_move_between_threads,
    a_vector_may_drop_during_a_panic,
];

fn new_vectors_are_zeroed<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS {
        // A pool would hand this dirty memory out again.
        drop(exec.upload(&vec![u64::MAX; len])?);
        assert_holds(&exec.vector::<u64>(len)?, &vec![0; len])?;
    }
    Ok(())
}

fn items_survive_a_round_trip<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS {
        let items = random(len, |bits| (bits as u8, bits, bits % 2 == 0));
        let vector = exec.upload(&items)?;
        assert_eq!((vector.len(), vector.is_empty()), (len, len == 0));
        assert_holds(&vector, &items)?;
    }
    Ok(())
}

fn get_and_set_check_their_index<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut vector = exec.upload(&[1, 2, 3])?;
    vector.set(2, vector.get(0)? + 10)?;
    assert_eq!(vector.get(3), Err(Error::IndexOutOfRange { index: 3, len: 3 }));
    assert_eq!(
        vector.set(usize::MAX, 0),
        Err(Error::IndexOutOfRange { index: usize::MAX, len: 3 })
    );
    assert_holds(&vector, &[1, 2, 11])
}

fn resize_keeps_and_fills<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut vector, mut expected) = (exec.upload(&[1u16, 2, 3])?, vec![1, 2, 3]);
    for (len, value) in [(4, 7), (2, 0), (1000, 9), (0, 0), (5, 4)] {
        vector.resize(len, value)?;
        expected.resize(len, value);
        assert_holds(&vector, &expected)?;
    }
    vector.truncate(9);
    vector.truncate(2);
    assert!(matches!(vector.resize(1 << 60, 0), Err(Error::OutOfMemory { .. })));
    assert_holds(&vector, &[4, 4])
}

fn a_clone_has_its_own_memory<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let original = exec.upload(&[1u32, 2, 3])?;
    let mut clone = original.try_clone()?;
    assert_holds(&clone, &[1, 2, 3])?;
    exec.fill(&mut clone, 9)?;
    assert_holds(&original, &[1, 2, 3])
}

fn copies_reach_parts<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut a, mut b, mut host) = (exec.vector::<u8>(6)?, exec.vector::<u8>(4)?, vec![0; 3]);
    copy(&[1, 2, 3], &mut a.slice_mut(1..4))?;
    let (left, mut right) = a.split_at_mut(4);
    copy(&left.slice(2..), &mut right)?;
    assert_holds(&a, &[0, 1, 2, 3, 2, 3])?;
    copy(&a.slice(3..).slice(..2), &mut b.slice_mut(1..=2))?;
    copy(&b.slice(1..), &mut host)?;
    assert_eq!(host, [3, 2, 0]);
    Ok(())
}

fn copies_check_their_lengths<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let mut vector = exec.upload(&[1, 2, 3])?;
    assert!(matches!(
        copy(&[7, 8], &mut vector),
        Err(Error::LengthMismatch { expected: 2, found: 3, .. })
    ));
    assert_eq!(
        copy(&[7, 8], &mut vector.slice_mut(2..4)),
        Err(Error::BadRange { start: 2, end: 4, len: 3 })
    );
    assert_holds(&vector, &[1, 2, 3])
}

fn systems_are_selected<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut vector, mut host) = (exec.vector::<u8>(1)?, [5u8]);
    let _: Same<P::System> = select_system(&vector, &vector.slice(..));
    let _: Cross<Host, P::System> = select_system(&host, &vector);
    let _: Cross<P::System, Host> = select_system(&vector, &host[..]);
    copy(&host, &mut vector)?;
    host[0] = 0;
    copy(&vector, &mut host[..])?;
    assert_eq!(host, [5]);
    Ok(())
}

fn debug_shows_the_items<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert!(format!("{:?}", exec.upload(&[1, 2, 3])?).ends_with("[1, 2, 3]"));
    assert!(format!("{:?}", exec.vector::<u8>(1000)?).ends_with("0, 0, ..]"));
    Ok(())
}

fn raw_pointers_work_in_algorithms<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (ptr, vector) = (exec.malloc::<u32>(4)?, exec.upload(&[10u32, 20])?);
    // SAFETY: every access is within the four items or the vector's two, and `ptr` is freed once.
    unsafe {
        exec.fill(ptr.as_mut_slice(4), 1)?;
        assign_value(ptr.add(1), &5)?;
        assign_value(ptr.add(2), vector.ptr().add(1))?;
        assign_value(ptr, ptr)?;
        assert_eq!(exec.get_value(ptr.add(2))?, 20);
        assert_eq!(exec.reduce(ptr.as_slice(4), 0, Plus)?, 27);
        assert_eq!(ptr.add(3).raw().addr() - ptr.raw().addr(), 12);
        assert_eq!((ptr.add(3).sub(2).offset_from(ptr), ptr.offset_from(ptr.add(4))), (1, -4));
        assert!(ptr < ptr.add(1) && ptr.add(3).sub(3) == ptr);
        exec.free(ptr);
    }
    Ok(())
}

fn malloc_suits_any_element<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [0, 1, 17] {
        let bytes = exec.malloc::<u8>(16 + len)?;
        assert_eq!(bytes.raw().addr() % 256, 0);
        // SAFETY: there are at least 16 zeroed bytes, which are freed once.
        unsafe {
            assert_eq!(exec.get_value(bytes.cast::<u128>())?, 0);
            exec.free(bytes.cast::<u128>());
        }
    }
    // SAFETY: it is freed once.
    unsafe { exec.free(exec.malloc::<u64>(0)?) };
    Ok(())
}

fn allocators_rebind_and_compare<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let bytes = exec.allocator::<u8>();
    let (words, other) = (bytes.rebind::<u64>(), exec.clone().allocator::<u64>());
    assert!(bytes == words && words == other);
    assert_eq!(words.max_size(), bytes.max_size() / 8);
    assert!(matches!(words.allocate(words.max_size() + 1), Err(Error::OutOfMemory { .. })));
    let ptr = words.allocate(3)?;
    // SAFETY: it points to three items, and an equal allocator frees it once.
    unsafe {
        assign_value(ptr.add(2), &9)?;
        assert_eq!(exec.get_value(ptr.add(2))?, 9);
        other.deallocate(ptr, 3);
    }
    Ok(())
}

fn an_impossible_size_is_an_error<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    // The size of the second wraps to 4 bytes in 64 bits.
    for len in [1 << 58, (1 << 62) + 1] {
        let refused = exec.vector::<u32>(len);
        assert!(
            matches!(refused, Err(Error::OutOfMemory { bytes, .. }) if bytes == 4 * len as u128),
            "{refused:?}"
        );
    }
    assert_eq!(exec.reduce(&exec.upload(&[4u32, 5, 6])?, 0, Plus)?, 15);
    Ok(())
}

fn growth_is_amortised<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let limited = exec.with_resource(LimitedResource::allocations(exec.resource(), 12));
    let mut vector = limited.vector(0)?;
    (0..2000u32).try_for_each(|at| vector.resize(at as usize + 1, at))?;
    vector.truncate(5);
    vector.resize(2000, 7)?;
    assert_holds(&vector, &Vec::from_iter((0..5).chain([7; 1995])))
}

fn capacity_is_reserved_and_given_back<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (mut vector, more) = (exec.upload(&[1u32, 2])?, exec.upload(&[5, 6, 7])?);
    vector.push(3)?;
    assert_eq!(vector.capacity(), 4);
    exec.extend(&mut vector, more.rev())?;
    assert_eq!(vector.capacity(), 8);
    vector.reserve(20)?;
    assert_eq!((vector.capacity(), vector.reserve(usize::MAX)), (26, Err(Error::TooLong)));
    let failed = exec.extend(&mut vector, gather(&more, &exec.upload(&[0u8, 3])?));
    assert_eq!(failed, Err(Error::IndexOutOfRange { index: 3, len: 3 }));
    vector.shrink_to_fit()?;
    assert_holds(&vector, &[1, 2, 3, 7, 6, 5])?;
    vector.clear();
    assert_eq!((vector.len(), vector.capacity()), (0, 6));
    Ok(())
}

fn a_vec_is_adopted_and_returned<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items = vec![1u32, 2, 3];
    let (address, mut vector) = (items.as_ptr(), exec.adopt(items)?);
    exec.inclusive_scan_in_place(&mut vector, Plus)?;
    let items = vector.into_vec()?;
    assert_eq!(items, [1, 3, 6]);
    assert!(items.as_ptr() == address || exec.device() != DeviceId::HOST, "the items were copied");
    Ok(())
}

fn vectors_come_from_the_resource<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let limited = exec.with_resource(LimitedResource::bytes(exec.resource(), 1000));
    let in_use = || limited.resource().usage().map(|usage| usage.in_use);
    drop(limited.upload(&[u32::MAX; 100])?);
    let mut vector = limited.vector::<u32>(100)?;
    let clone = vector.try_clone()?;
    assert_eq!(in_use(), Some(800));
    let refused = Error::OutOfMemory { bytes: 404, device: exec.device() };
    assert_eq!(vector.resize(101, 1), Err(refused));
    drop(clone);
    vector.resize(101, 1)?;
    assert_eq!((exec.reduce(&vector, 0, Plus)?, in_use()), (1, Some(404)), "800 would not fit");
    drop(vector);
    limited.resource().trim().and(limited.synchronize())?;
    assert_eq!(in_use(), Some(0));
    Ok(())
}

fn scratch_comes_from_the_resource<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let starved = exec.with_resource(LimitedResource::bytes(exec.resource(), 0));
    let refused = starved.reduce(counting(0..100_000u32), 0, Plus);
    assert!(matches!(refused, Err(Error::OutOfMemory { .. })), "{refused:?}");
    Ok(())
}

fn vectors_move_between_threads<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let items: Vec<u32> = (1..=1000).collect();
    let spawn = |_| {
        let (vector, exec) = (exec.upload(&items)?, exec.clone());
        Ok(std::thread::spawn(move || exec.reduce(&vector, 0, Plus)))
    };
    for thread in (0..8).map(spawn).collect::<Result<Vec<_>>>()? {
        assert_eq!(thread.join().expect("the thread panicked")?, 500_500);
    }
    Ok(())
}

fn a_vector_may_drop_during_a_panic<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let vector = exec.upload(&[1u32, 2, 3])?;
    let unwound = catch_unwind(AssertUnwindSafe(move || {
        let _held = vector;
        resume_unwind(Box::new(()))
    }));
    assert!(unwound.is_err());
    assert_eq!(exec.reduce(&exec.upload(&[1u32, 2, 3])?, 0, Plus)?, 6);
    Ok(())
}
