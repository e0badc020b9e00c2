//! Algorithms by offsets.

use impel_core::prelude::*;
use impel_core::{Error, Result};

use crate::by_key::join_neighbours;
use crate::kinds::{
    BLANK, Guarded, Kind, Stored, Words, call, cuts, exclude_runs, offsets_of, scan_runs,
};
use crate::support::{assert_holds, capped, mix};

cases_of_kinds!(
    [scans_and_reductions],
    any_number_of_segments_may_be_empty,
    no_offsets_mean_no_segments,
    the_operator_stays_within_a_segment,
    counts_become_offsets_and_expand,
    bad_offsets_are_errors,
    an_error_stays_with_its_call_among_threads,
    narrow_types_are_errors,
);

/// Each cut as it is, and with empty segments among the others and some items outside them all.
fn layouts(len: usize) -> impl Iterator<Item = Vec<usize>> {
    cuts(len).flat_map(move |runs| {
        let offsets = offsets_of(&runs);
        let inner = offsets.iter().map(|&offset| offset.clamp(len / 5, len - len / 7));
        let mut holed = Vec::from_iter(inner);
        holed.dedup();
        let repeat = |&offset: &usize| {
            std::iter::repeat_n(offset, 1 + mix(offset as u64) as usize % 4 / 2 * 2)
        };
        [offsets, holed.iter().flat_map(repeat).collect()]
    })
}

fn check<P: ExecutionPolicy, K: Kind>(exec: &P, len: usize, offsets: &[usize]) -> Result<()> {
    let (op, init, host) = (K::join(), K::item(9, 9), |a, b| call(K::join::<Host>(), (a, b)));
    let (items, covered) = (K::random(len), offsets[0]..offsets[offsets.len() - 1]);
    let lengths = offsets.windows(2).map(|pair| pair[1] - pair[0]);
    let runs =
        Vec::from_iter([covered.start].into_iter().chain(lengths).chain([len - covered.end]));
    let prefixes = scan_runs(&items, &runs, host);
    let within = |all: &[K::Item]| {
        Vec::from_iter(
            (0..len).map(|at| if covered.contains(&at) { all[at] } else { K::item(BLANK, 0) }),
        )
    };

    let (values, mut output) = (K::store(exec, &items)?, K::blank(exec, len)?);
    let stored = Guarded::new(exec, &Vec::from_iter(offsets.iter().map(|&offset| offset as u32)))?;
    exec.segmented_inclusive_scan(values.input(), stored.input(), output.data(), op)?;
    output.assert_starts_with(&within(&prefixes))?;
    exec.segmented_exclusive_scan(values.input(), stored.input(), output.data(), init, op)?;
    output.assert_starts_with(&within(&exclude_runs(&prefixes, &runs, init, host)))?;

    let mut totals = K::blank(exec, offsets.len() - 1)?;
    exec.segmented_reduce(values.input(), stored.input(), totals.data(), init, op)?;
    let total =
        |pair: &[usize]| if pair[0] == pair[1] { init } else { host(init, prefixes[pair[1] - 1]) };
    totals.assert_starts_with(&Vec::from_iter(offsets.windows(2).map(total)))
}

fn scans_and_reductions<P: ExecutionPolicy, K: Kind>(exec: &P) -> Result<()> {
    for len in
        K::lengths().into_iter().filter(|len| ![257, 1025, 2047, 16_383, 16_385].contains(len))
    {
        layouts(len).try_for_each(|offsets| check::<P, K>(exec, len, &offsets))?;
    }
    Ok(())
}

fn check_expand<P: ExecutionPolicy>(exec: &P, len: usize, offsets: &[usize]) -> Result<()> {
    let mut expected = vec![(7, 7); len];
    for (segment, pair) in (0..).zip(offsets.windows(2)) {
        (pair[0]..pair[1]).zip(0..).for_each(|(at, rank)| expected[at] = (segment, rank));
    }
    let mut output = <[Guarded<u32, _>; 2]>::new(exec, &vec![(7, 7); len])?;
    exec.expand(&exec.upload(offsets)?, output.data())?;
    output.assert_starts_with(&expected)
}

fn any_number_of_segments_may_be_empty<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let piled = |piles: &[(usize, usize)]| {
        Vec::from_iter(piles.iter().flat_map(|&(at, count)| vec![at; count]))
    };
    for (len, offsets) in [
        (0, piled(&[(0, 30_000)])),
        (9, piled(&[(4, 1)])),
        (4096, piled(&[(0, 8193), (7, 41_000), (9, 16_384), (4096, 3)])),
        (8192, piled(&[(0, 9000), (5, 1), (6, 20_000), (1024, 9000), (8191, 2), (8192, 9000)])),
        (20_000, Vec::from_iter((100..300).flat_map(|at| vec![at; 70]).chain([19_000; 40]))),
    ] {
        check::<P, Words>(exec, len, &offsets).and(check_expand(exec, len, &offsets))?;
    }
    Ok(())
}

fn the_operator_stays_within_a_segment<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 20_011;
    for offsets in layouts(LEN) {
        // An item outside the segments is no span at all.
        let mut spans = vec![(0, 0, 0); LEN];
        for (segment, pair) in (0..).zip(offsets.windows(2)) {
            (pair[0]..pair[1]).for_each(|at| spans[at] = (at as u32, at as u32 + 1, segment));
        }
        let (spans, offsets) = (exec.upload(&spans)?, exec.upload(&offsets)?);
        exec.segmented_inclusive_scan(&spans, &offsets, discard(), op!(join_neighbours))?;
        let join_or_seed =
            op!(|a: (u32, u32, u32), b| if a.1 == u32::MAX { b } else { join_neighbours(a, b) });
        exec.segmented_reduce(&spans, &offsets, discard(), (0, u32::MAX, 0), join_or_seed)?;
    }
    Ok(())
}

fn counts_become_offsets_and_expand<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for len in [0, 1, 1024, capped(70_001)] {
        for offsets in layouts(len) {
            check_expand(exec, len, &offsets)?;
            let counts = Vec::from_iter(offsets.windows(2).map(|pair| pair[1] - pair[0]));
            let mut found = exec.upload(&vec![9; offsets.len()])?;
            let narrow = exec.upload(&Vec::from_iter(counts.iter().map(|&count| count as u32)))?;
            assert_eq!(exec.counts_to_offsets(&narrow, &mut found)?, counts.iter().sum::<usize>());
            assert_holds(&found, &offsets_of(&counts))?;
        }
    }
    Ok(())
}

fn no_offsets_mean_no_segments<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let none = Guarded::<u32, _>::new(exec, &[])?;
    for items in [&[][..], &[3, 1, 2]] {
        let (values, mut data) = (Words::store(exec, items)?, Words::store(exec, items)?);
        exec.segmented_inclusive_scan(values.input(), none.input(), data.data(), Plus)?;
        exec.segmented_sort(data.data(), none.input())?;
        data.assert_starts_with(items)?;

        let reduce_into = |len| {
            let mut totals = Words::blank(exec, len)?;
            exec.segmented_reduce(values.input(), none.input(), totals.data(), 0, Plus)
        };
        reduce_into(0)?;
        assert!(matches!(reduce_into(1), Err(Error::LengthMismatch { expected: 0, .. })));
    }
    exec.expand(none.input(), <[Guarded<u32, _>; 2]>::new(exec, &[(0, 0); 0])?.data())
}

fn bad_offsets_are_errors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    const LEN: usize = 20_000;
    let values = Words::store(exec, &Words::random(LEN))?;
    let errors = |offsets: &[u32]| {
        let (mut scanned, mut totals) =
            (Words::blank(exec, LEN)?, Words::blank(exec, offsets.len() - 1)?);
        let (offsets, mut places) =
            (Guarded::new(exec, offsets)?, <[Guarded<u32, _>; 2]>::new(exec, &[(0, 0); LEN])?);
        let errors = [
            exec.segmented_inclusive_scan(values.input(), offsets.input(), scanned.data(), Plus),
            exec.segmented_reduce(values.input(), offsets.input(), totals.data(), 0, Plus),
            exec.expand(offsets.input(), places.data()),
        ];
        scanned.read().and(totals.read()).and(places.read()).map(|_| errors.map(Result::unwrap_err))
    };
    assert_eq!(
        errors(&[0, 9000, 8999, 20_000])?,
        [(); 3].map(|()| Error::Unsorted { what: "offset", index: 2 })
    );
    for last in [20_001, u32::MAX] {
        let past = Error::OffsetPastEnd { offset: last as usize, len: LEN };
        let short = Error::OutputTooShort { what: "the output", needed: last as usize, found: LEN };
        assert_eq!(errors(&[0, 5, last])?, [past.clone(), past, short]);
    }
    // A fall hides among empty segments, or where a great many of them end.
    for at in [20_000, 3 << 13] {
        let mut level = vec![5; 50_000];
        level[at] = 4;
        assert_eq!(
            errors(&level)?,
            [(); 3].map(|()| Error::Unsorted { what: "offset", index: at })
        );
    }
    let wild = Vec::from_iter((0..9000).map(|at| (mix(at) >> (32 + at % 20)) as u32).chain([0]));
    assert!(errors(&wild)?.iter().all(|error| matches!(error, Error::Unsorted { .. })));
    Ok(())
}

fn an_error_stays_with_its_call_among_threads<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let values = Words::store(exec, &Words::random(3))?;
    let repeat = |offsets: [u32; 4]| {
        let (offsets, mut totals) = (Guarded::new(exec, &offsets)?, Words::blank(exec, 3)?);
        let mut call =
            || exec.segmented_reduce(values.input(), offsets.input(), totals.data(), 0, Plus);
        Result::<_>::Ok((0..300).filter(|_| call().is_err()).count())
    };
    std::thread::scope(|scope| {
        let bad = scope.spawn(|| repeat([0, 3, 1, 3]));
        assert_eq!((repeat([0, 1, 1, 3])?, bad.join().expect("the thread panicked")?), (0, 300));
        Ok(())
    })
}

fn narrow_types_are_errors<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let too_narrow = |error: Option<Error>| {
        matches!(error, Some(Error::TooNarrow { value: 256, most: 255, .. }))
    };
    let mut offsets = exec.vector::<u8>(3)?;
    assert!(too_narrow(exec.counts_to_offsets(constant(128u32, 2), &mut offsets).err()));
    assert_holds(&offsets, &[0; 3])?;
    assert_eq!(
        exec.counts_to_offsets(constant(u64::MAX, 2), discard::<u64>()),
        Err(Error::TooLong)
    );

    let mut places = exec.vector::<(u8, u8)>(512)?;
    let mut expand = |offsets: &[u32]| exec.expand(&exec.upload(offsets)?, &mut places);
    assert!(too_narrow(expand(&[0, 257]).err()) && too_narrow(expand(&[0; 258]).err()));
    expand(&[0, 256, 512])?;
    assert_eq!(places.get(511)?, (1, 255));
    Ok(())
}
