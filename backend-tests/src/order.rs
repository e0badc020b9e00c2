//! The combining order, which gives every backend the same bits.

use impel_core::Result;
use impel_core::prelude::*;

use crate::support::{
    PAST_1024_TILES, all_lengths, assert_holds, capped, check_scans_and_reductions, lengths, mix,
    random, tree_order,
};

cases![
    groupings_by_hand,
    groupings_at_every_length,
    pinned_checksums,
    f32_sums,
    f64_sums,
    rounding_repeats,
    sums_may_step_down
];

/// Neither associative nor commutative, so its result names the whole tree behind it.
#[device]
pub fn hash(left: u32, right: u32) -> u32 {
    mix((left as u64) << 32 | right as u64) as u32
}

fn groupings_by_hand<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let [init, a, b, c, d, e, f, g] = [100, 1, 2, 3, 4, 5, 6, 7];
    let (input, mut output, op) =
        (exec.upload(&[a, b, c, d, e, f, g])?, exec.vector(7)?, op!(hash));
    let (ab, ef) = (hash(a, b), hash(e, f));
    let abcd = hash(ab, hash(c, d));
    exec.inclusive_scan(&input, &mut output, op)?;
    assert_holds(
        &output,
        &[a, ab, hash(ab, c), abcd, hash(abcd, e), hash(abcd, ef), hash(hash(abcd, ef), g)],
    )?;

    let (to_b, to_d) = (hash(init, ab), hash(init, abcd));
    exec.exclusive_scan(&input, &mut output, init, op)?;
    assert_holds(
        &output,
        &[init, hash(init, a), to_b, hash(to_b, c), to_d, hash(to_d, e), hash(to_d, ef)],
    )
}

fn groupings_at_every_length<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    // Whole powers of two too, where the last tile completes every level above it.
    for len in lengths().chain([1 << 16, 1 << 18, 1 << 20, 3 << 18, PAST_1024_TILES].map(capped)) {
        check_scans_and_reductions(
            exec,
            &random(len, |bits| bits as u32),
            9,
            op!(hash),
            |items, init| tree_order(items, init, hash),
        )?;
    }
    Ok(())
}

/// The figures come from a separate implementation of the order's definition.
fn pinned_checksums<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let checksum = |sums: Vec<f32>| {
        sums.iter().fold(0u64, |hash, sum| hash.wrapping_mul(31).wrapping_add(sum.to_bits().into()))
    };
    for (len, plain, seeded, total) in [
        (7, 0x27ca_8c3d_df29_3e5b, 0x0e42_8d58_9915_2874, 101.728_721_618_652_34),
        (1000, 0xa038_45ce_0c03_2d60, 0xfc26_fe8f_ce2e_855a, 350.476_348_876_953_1),
        (8193, 0xfce0_29f3_87de_b783, 0x0c2f_0478_49d2_3e64, 2_149.099_609_375),
        (300_001, 0x7214_0caa_6f0f_fa81, 0x68f8_295f_0482_371d, 75_100.062_5),
    ] {
        let items = Vec::from_iter(
            (0..len)
                .map(|i: u32| (i.wrapping_mul(2_654_435_761) >> 8) as f32 / 16_777_216.0 - 0.25),
        );
        let (input, mut output) = (exec.upload(&items)?, exec.vector(items.len())?);
        exec.inclusive_scan(&input, &mut output, Plus)?;
        assert_eq!(checksum(output.to_vec()?), plain, "{len} items");
        exec.inclusive_scan_from(&input, &mut output, 100.5, Plus)?;
        assert_eq!(checksum(output.to_vec()?), seeded, "{len} items");
        assert_eq!(f64::from(exec.reduce(&input, 100.5, Plus)?), total);
    }
    Ok(())
}

/// No sum here is zero or NaN, so equal values are equal bits.
fn check_float_sums<P: ExecutionPolicy, T: Num>(exec: &P, items: &[T], init: T) -> Result<()> {
    check_scans_and_reductions(exec, items, init, Plus, |items, init| {
        tree_order(items, init, |a, b| a + b)
    })
}

fn f32_sums<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    all_lengths().try_for_each(|len| {
        check_float_sums(exec, &random(len, |bits| bits as f32 / 3e18 + 0.1), 0.7)
    })
}

fn f64_sums<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    all_lengths().try_for_each(|len| {
        check_float_sums(exec, &random(len, |bits| bits as f64 / 3e18 + 0.1), 0.7)
    })
}

/// Each pattern sums to a different value under each grouping.
fn rounding_repeats<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (singles, doubles) = (
        [16_777_216f32, 1.0, 1.0, -16_777_216.0].repeat(capped(1 << 20) / 4),
        [1e16, 1.0, -1e16, 1.0f64].repeat(capped(1_000_000) / 4),
    );
    let (input, mut output, doubles) =
        (exec.upload(&singles)?, exec.vector(singles.len())?, exec.upload(&doubles)?);
    let expected = tree_order(&singles, None, |a, b| a + b);
    for _ in 0..5 {
        exec.inclusive_scan(&input, &mut output, Plus)?;
        assert_holds(&output, &expected)?;
        assert_eq!(exec.reduce(&doubles, 0.0, Plus)?.to_bits(), 0);
    }
    Ok(())
}

fn sums_may_step_down<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const BIG: f32 = 16_777_216.0;
    let mut sums = exec.upload(&[BIG, 1.0, 1.0, 0.0])?;
    exec.inclusive_scan_in_place(&mut sums, Plus)?;
    assert_holds(&sums, &[BIG; 4])?;

    let mut any_stepped_down = false;
    for len in lengths() {
        let mut sums = exec
            .upload(&random(len, |bits| if bits % 100 == 0 { BIG } else { (bits % 9) as f32 }))?;
        exec.inclusive_scan_in_place(&mut sums, Plus)?;
        any_stepped_down |= !sums.to_vec()?.is_sorted();
        exec.inclusive_scan_in_place(&mut sums, Max)?;
        assert!(sums.to_vec()?.is_sorted());
    }
    assert!(any_stepped_down);
    Ok(())
}
