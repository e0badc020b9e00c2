use impel_backend_tests::{assert_same, random};
use impel_core::prelude::*;
use impel_core::{Cross, Error, Result};
use impel_vulkan::{Vulkan, VulkanPar};

crate::cases!(
    copies_start_anywhere_and_pass_the_stage,
    trim_frees_a_dropped_vector,
    captures_may_pass_the_push_constants,
    a_thread_holds_only_so_much
);

fn copies_start_anywhere_and_pass_the_stage(gpu: &VulkanPar) -> Result<()> {
    let short = [0, 1, 15, 16, 17]
        .into_iter()
        .flat_map(|start| [1, 15, 16, 33, 2049].map(|len| (start, len)));
    for (start, len) in short.chain([(3, (8 << 20) + 21)]) {
        let host = Vector::from(random(len, |bits| bits as u8 | 1));
        let (mut first, mut second) = (gpu.vector(start + len + 16)?, gpu.vector(len + 21)?);
        let _: Cross<Host, Vulkan> = select_system(&host, &first);
        copy(&host, &mut first.slice_mut(start..start + len))?;
        copy(&first.slice(start..start + len), &mut second.slice_mut(5..5 + len))?;
        assert_same(&first.to_vec()?, &[&vec![0; start], host.as_slice(), &[0; 16]].concat());
        let mut back = Vector::from(vec![9; len + 20]);
        copy(&second.slice(1..), &mut back)?;
        assert_same(back.as_slice(), &[&[0; 4], host.as_slice(), &[0; 16]].concat());
    }
    Ok(())
}

/// The other cases share the pool, but hold far less than this one.
fn trim_frees_a_dropped_vector(gpu: &VulkanPar) -> Result<()> {
    const BYTES: usize = 200 << 20;
    let reserved = || gpu.resource().usage().expect("the pool keeps count").reserved;
    let large = gpu.vector::<u8>(BYTES)?;
    assert!(reserved() >= BYTES);
    drop(large);
    let small = gpu.upload(&[7u8; 100])?;
    gpu.resource().trim()?;
    assert!(reserved() < BYTES);
    assert_eq!(small.get(99)?, 7);
    Ok(())
}

fn captures_may_pass_the_push_constants(gpu: &VulkanPar) -> Result<()> {
    const SQUARES: [u16; 5] = [0, 1, 4, 9, 16];
    let mut found = gpu.vector(600)?;
    // Each launch of the batch must see its own.
    gpu.batch(|gpu| {
        (0..3).try_for_each(|round| {
            let table: [u16; 200] = std::array::from_fn(|at| (200 * round + at) as u16);
            let look_up = op!(|at: usize| (table[at], SQUARES[at % 5]));
            gpu.transform(
                counting(0..200),
                found.slice_mut(200 * round..200 * (round + 1)),
                look_up,
            )
        })
    })?;
    assert_same(&found.to_vec()?, &Vec::from_iter((0..600).map(|at| (at, at % 5 * (at % 5)))));
    Ok(())
}

fn a_thread_holds_only_so_much(gpu: &VulkanPar) -> Result<()> {
    fn last_sum<const N: usize>(gpu: &VulkanPar) -> Result<u32> {
        let mut items = gpu.upload(&[[3u32; N]; 9])?;
        gpu.inclusive_scan_in_place(&mut items, Plus)?;
        Ok(items.get(8)?[N - 1])
    }
    assert_eq!(last_sum::<560>(gpu)?, 27);
    let refusal = last_sum::<561>(gpu);
    assert!(matches!(refusal, Err(Error::LimitExceeded { limit: 15_680, .. })), "{refusal:?}");
    Ok(())
}
