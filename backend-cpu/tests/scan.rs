//! The scans that one thread runs with no tree, held to those that have one.

use std::sync::Arc;

use impel_backend_tests::mix;
use impel_core::Result;
use impel_core::prelude::*;
use impel_cpu::Par;

/// A closure takes the tree, and a named operator on integers takes whole vectors and then a loop.
#[test]
fn exact_scans_agree_with_the_tree() -> Result<()> {
    fn check<T: Element + PartialEq>(
        from_bits: fn(u64) -> T,
        named: impl OpOn<Host, (T, T), Output = T> + Copy,
        plain: fn(T, T) -> T,
    ) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let (par, long) = (Par::in_pool(Arc::new(pool)), (1 << 20) / size_of::<T>());
        for len in (1..=49).chain([long - 1, long]) {
            let items = Vec::from_iter((0..len as u64).map(|at| from_bits(mix(at))));
            let (mut found, mut expected) = (items.clone(), items.clone());
            par.inclusive_scan_in_place(&mut found, named)?;
            Seq.inclusive_scan_in_place(&mut expected, plain)?;
            assert!(found == expected, "inclusive, of {len}");
            par.exclusive_scan(&items, &mut found, from_bits(77), named)?;
            Seq.exclusive_scan(&items, &mut expected, from_bits(77), plain)?;
            assert!(found == expected, "exclusive, of {len}");
        }
        Ok(())
    }
    check(|bits| bits as u32 | 1, Times, u32::wrapping_mul)?;
    check(|bits| bits as i64 | i64::MIN, Max, i64::max)?;
    check(|bits| bits, Plus, u64::wrapping_add)?;
    check(u128::from, Min, u128::min)
}

/// Up to 512 KiB, the tree takes longer tiles and writes its results with no stage.
#[test]
fn a_short_scan_is_the_start_of_a_long_one() -> Result<()> {
    const SHORT: usize = (512 << 10) / size_of::<f32>();
    let items = Vec::from_iter((0..=SHORT as u64).map(|at| mix(at) as i32 as f32));
    let (mut short, mut long) = (items[..SHORT].to_vec(), items);
    for data in [&mut short, &mut long] {
        Seq.inclusive_scan_in_place(&mut *data, Plus)?;
        Seq.exclusive_scan_in_place(data, 0.5, Plus)?;
    }
    assert!(short == long[..SHORT]);
    Ok(())
}

/// Words take the tree, and items of 12 to 64 bytes one pass.
#[test]
fn wide_scans_group_as_the_tree_does() -> Result<()> {
    fn tangle(a: u32, b: u32) -> u32 {
        (a ^ a >> 13).wrapping_mul(0x9E37_79B9).wrapping_add(b)
    }
    fn check<const N: usize>() -> Result<()> {
        let wide = |a: [u32; N], b: [u32; N]| [tangle(a[0], b[N - 1]); N];
        for len in (1..=41).chain([1023, 1024, 5003]) {
            let items = Vec::from_iter((0..len).map(|at| mix(at) as u32));
            let (mut found, mut expected) =
                (Vec::from_iter(items.iter().map(|&it| [it; N])), items);
            Seq.inclusive_scan_in_place(&mut found, wide)?;
            Seq.inclusive_scan_in_place(&mut expected, tangle)?;
            Seq.exclusive_scan_in_place(&mut found, [5; N], wide)?;
            Seq.exclusive_scan_in_place(&mut expected, 5, tangle)?;
            Seq.inclusive_scan_from(&found.clone(), &mut found, [6; N], wide)?;
            Seq.inclusive_scan_from(&expected.clone(), &mut expected, 6, tangle)?;
            assert!(found.into_iter().eq(expected.into_iter().map(|it| [it; N])), "{len} of {N}");
        }
        Ok(())
    }
    check::<2>().and(check::<3>()).and(check::<16>()).and(check::<17>())
}
