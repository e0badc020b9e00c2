//! Each view and output against the standard library's iterators.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::support::{FEW_LENGTHS, assert_holds, random, running};

cases![
    counting_gives_its_range,
    zip_and_enumerate,
    reversed_and_sliced,
    stepped,
    neighbouring_pairs,
    chained,
    gathered,
    zipped_and_discarded_outputs,
    reindexed_outputs,
    views_fuse_into_a_scan,
    bad_arguments_fail_the_call,
];

fn counting_gives_its_range<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    assert_holds(&exec.collect(counting(-128i8..127))?, &Vec::from_iter(-128..127))?;
    let (high, low) = (5i8, 2);
    assert_holds(&exec.collect(counting(high..low))?, &[])?;
    let top = u64::MAX - 10_000..u64::MAX;
    assert_holds(&exec.collect(counting(top.clone()))?, &Vec::from_iter(top))
}

fn zip_and_enumerate<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS {
        let (bytes, words) = (random(len, |bits| bits as u8), random(len, |bits| bits));
        let found = exec.collect(
            zip((&exec.upload(&bytes)?, constant(7u16, len), &exec.upload(&words)?)).enumerate(),
        )?;
        assert_holds(&found, &Vec::from_iter((0..len).map(|i| (i, (bytes[i], 7, words[i])))))?;
    }
    Ok(())
}

fn reversed_and_sliced<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS {
        let items = random(len + 8, |bits| bits as u32);
        let vector = exec.upload(&items)?;
        for skip in 0..8 {
            let expected = Vec::from_iter(items.iter().copied().rev().skip(skip).take(len));
            assert_holds(&exec.collect(vector.rev().slice(skip..skip + len))?, &expected)?;

            // A slice of a slice is still plain memory, which a backend may copy as such.
            let (mut output, mut expected) = (vector.try_clone()?, items.clone());
            exec.copy(
                ViewExt::slice(&vector, 1..).slice(skip..skip + len),
                (&mut output).slice(8..),
            )?;
            expected[8..].copy_from_slice(&items[1 + skip..][..len]);
            assert_holds(&output, &expected)?;
        }
    }
    Ok(())
}

fn stepped<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS {
        let items = random(len, |bits| bits as u16);
        let vector = exec.upload(&items)?;
        for step in [1, 2, 5, usize::MAX] {
            assert_holds(
                &exec.collect(vector.step_by(step))?,
                &Vec::from_iter(items.iter().copied().step_by(step)),
            )?;
        }
    }
    Ok(())
}

fn neighbouring_pairs<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [0, 1, 2, 4096, 4097, 20_011] {
        let items = random(len, |bits| bits as u32);
        let expected = Vec::from_iter(items.windows(2).map(|pair| (pair[0], pair[1])));
        assert_holds(&exec.collect(exec.upload(&items)?.pairs())?, &expected)?;
    }
    Ok(())
}

fn chained<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for (first, second) in [(0, 0), (0, 3), (3, 0), (1, 9000), (9000, 4096)] {
        let items = random(second, |bits| bits as u32);
        let found = exec.collect(counting(0..first).chain(&exec.upload(&items)?))?;
        assert_holds(&found, &Vec::from_iter((0..first).chain(items)))?;
    }
    Ok(())
}

fn gathered<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let table = random(1000, |bits| bits);
    let source = exec.upload(&table)?;
    for len in FEW_LENGTHS {
        let indices = random(len, |bits| (bits % 1000) as u16);
        let found = exec.collect(gather(source.map(op!(|x| x / 3)), &exec.upload(&indices)?))?;
        assert_holds(&found, &Vec::from_iter(indices.iter().map(|&i| table[usize::from(i)] / 3)))?;
    }
    Ok(())
}

fn zipped_and_discarded_outputs<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS {
        let items = random(len, |bits| (bits as u8, bits, (bits >> 8) as u32));
        let (mut bytes, mut odd) = (exec.vector(len)?, exec.vector(len)?);
        exec.copy(
            &exec.upload(&items)?,
            zip((&mut bytes, discard(), odd.map_output(op!(|x: u32| x % 2 == 1)))),
        )?;
        assert_holds(&bytes, &Vec::from_iter(items.iter().map(|item| item.0)))?;
        assert_holds(&odd, &Vec::from_iter(items.iter().map(|item| item.2 % 2 == 1)))?;
    }
    Ok(())
}

fn reindexed_outputs<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS {
        let (mut output, mut expected) = (exec.vector::<usize>(3 * len)?, vec![0; 3 * len]);
        exec.copy(counting(0..len), (&mut output).step_by(3))?;
        expected.iter_mut().step_by(3).zip(0..).for_each(|(place, i)| *place = i);
        exec.copy(counting(0..len), (&mut output).rev().slice(len..2 * len))?;
        expected.iter_mut().rev().skip(len).zip(0..len).for_each(|(place, i)| *place = i);
        assert_holds(&output, &expected)?;
    }
    Ok(())
}

fn views_fuse_into_a_scan<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in FEW_LENGTHS.into_iter().chain([300_000, 300_001]) {
        let (a, b) = (random(len, |bits| bits as u8), random(len, |bits| (bits >> 16) as u16));
        let (on_a, on_b, mut output) =
            (exec.upload(&a)?, exec.upload(&b)?, exec.vector::<u32>(len)?);
        let products = zip((&on_a, on_b.rev())).map(op!(|(a, b)| a as u64 * b as u64));
        exec.inclusive_scan(
            products,
            (&mut output).rev().map_output(op!(|sum: u64| (sum >> 3) as u32)),
            Plus,
        )?;

        let products = Vec::from_iter(
            a.iter().zip(b.iter().rev()).map(|(&a, &b)| u64::from(a) * u64::from(b)),
        );
        let sums = running(&products, None, |a, b| a + b);
        assert_holds(&output, &Vec::from_iter(sums.iter().rev().map(|sum| (sum >> 3) as u32)))?;
    }
    Ok(())
}

fn bad_arguments_fail_the_call<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (input, mut output) = (exec.upload(&[1u32, 2, 3])?, exec.upload(&[7u32, 8, 9])?);
    let unequal = zip((&input, input.slice(1..))).map(op!(|(a, b)| a + b));
    assert!(matches!(
        exec.copy(unequal, &mut output),
        Err(Error::LengthMismatch { expected: 3, found: 2, .. })
    ));
    assert_eq!(
        exec.copy(input.slice(1..4), &mut output),
        Err(Error::BadRange { start: 1, end: 4, len: 3 })
    );
    let (start, end) = (2, 1);
    assert_eq!(
        exec.copy(input.rev().slice(start..end), &mut output),
        Err(Error::BadRange { start, end, len: 3 })
    );
    assert!(matches!(
        exec.copy(input.slice(..=usize::MAX).slice(..0), &mut output),
        Err(Error::BadRange { .. })
    ));
    assert!(matches!(exec.fill(output.split_at_mut(4).1, 0), Err(Error::BadRange { .. })));
    assert_eq!(exec.copy(input.step_by(0), &mut output), Err(Error::ZeroStep));
    assert_eq!(exec.copy(constant(0, usize::MAX).chain(&input), &mut output), Err(Error::TooLong));
    assert_eq!(exec.copy(counting(0..u128::MAX), discard()), Err(Error::TooLong));
    assert_holds(&output, &[7, 8, 9])
}
