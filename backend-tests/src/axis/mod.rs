//! Each call along an axis, line by line and bit for bit, against the plain call on a copy.

mod scans;
mod shapes;
mod sorts;

use impel_core::prelude::*;
use impel_core::{Error, Result};

use self::scans::{
    every_grouping, fused_views, narrow_and_wide_items, only_real_operands, special_floats,
};
use self::shapes::{Array, arrays};
use self::sorts::{
    any_comparator_keeps_the_items, large_items_in_order, sorted_lines, ties_keep_their_order,
    top_items, top_items_anywhere,
};
use crate::support::{assert_holds, random};

cases![
    every_grouping,
    only_real_operands,
    special_floats,
    narrow_and_wide_items,
    fused_views,
    sorted_lines,
    ties_keep_their_order,
    top_items,
    top_items_anywhere,
    large_items_in_order,
    any_comparator_keeps_the_items,
    transposes,
    broadcasts,
    bad_input_writes_nothing,
    a_bad_index_is_reported
];

fn transposes<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let square_tiles = [63, 64, 65, 127, 128, 129].map(|side| Array::new(&[side, 192 - side], 0));
    for array in arrays().chain(square_tiles).filter(|it| it.shape.len() == 2 && it.number == 0) {
        let items = random(array.len(), |bits| bits as u32);
        let mut turned = exec.vector(items.len())?;
        exec.transpose(&exec.upload(&items)?, [array.shape[0], array.shape[1]], &mut turned)?;
        assert_holds(&turned, &array.lines(&items).concat())?;
    }
    Ok(())
}

fn broadcasts<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    for array in arrays() {
        let numbers = Vec::from_iter(0..array.count() as u32);
        let expected = array.join(numbers.iter().map(|&number| vec![number; array.line_len()]));
        assert_holds(&exec.collect(array.axis().broadcast(&exec.upload(&numbers)?))?, &expected)?;
    }
    Ok(())
}

fn bad_input_writes_nothing<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (before, rows) = ([6u32, 5, 4, 3, 2, 1], Axis::new(&[2, 3], 1));
    let (input, mut data, mut other) =
        (exec.upload(&before)?, exec.upload(&before)?, exec.upload(&before)?);
    let message = |outcome: Result<()>| outcome.expect_err("it is refused").to_string();
    for (axis, cause) in [
        (Axis::new(&[2, 4], 1), "the input has 6 items where 8 are needed"),
        (Axis::new(&[2, 3], 2), "there is no axis 2 in a shape of 2 dimensions"),
        (Axis::new(&[], 0), "there is no axis 0 in a shape of 0 dimensions"),
        (
            Axis::new(&[1 << 62, 0, 2], 1),
            "the shape is too large: 4611686018427387904 times 2 is more than 9223372036854775807",
        ),
    ] {
        assert_eq!(message(exec.reduce_along(&input, axis, data.slice_mut(..2), 0, Plus)), cause);
        assert_eq!(message(exec.inclusive_scan_along(&input, axis, &mut data, Plus)), cause);
        assert_eq!(message(exec.sort_along(&mut data, axis)), cause);
        assert_eq!(message(exec.argsort_along(&input, axis, &mut data)), cause);
        assert_eq!(message(exec.top_k_along(&input, axis, 3, &mut data, &mut other)), cause);
    }
    let wrong_len =
        |found, needed| format!("the output has {found} items where {needed} are needed");
    assert_eq!(message(exec.reduce_along(&input, rows, &mut data, 0, Plus)), wrong_len(6, 2));
    assert_eq!(
        message(exec.inclusive_scan_along(&input, rows, data.slice_mut(1..), Plus)),
        wrong_len(5, 6)
    );
    assert_eq!(message(exec.argsort_along(&input, rows, data.slice_mut(1..))), wrong_len(5, 6));
    assert_eq!(
        message(exec.top_k_along(&input, rows, 2, data.slice_mut(..4), &mut other)),
        wrong_len(6, 4)
    );
    assert_eq!(message(exec.transpose(&input, [2, 3], data.slice_mut(1..))), wrong_len(5, 6));
    assert_eq!(
        message(exec.transpose(&input, [3, 3], &mut data)),
        "the input has 6 items where 9 are needed"
    );
    assert_eq!(
        message(exec.copy(rows.broadcast(&input), &mut data)),
        "the sequence to broadcast has 6 items where 2 are needed"
    );
    assert_eq!(
        exec.copy(Axis::new(&[6], 1).broadcast(&input), &mut data),
        Err(Error::NoSuchAxis { axis: 1, rank: 1 })
    );
    let too_many = exec.top_k_along(&input, rows, 4, &mut data, &mut other);
    assert!(matches!(too_many, Err(Error::LimitExceeded { found: 4, limit: 3, .. })));
    let too_narrow =
        exec.argsort_along(&exec.vector::<u32>(257)?, Axis::new(&[257], 0), discard::<u8>());
    assert!(matches!(too_narrow, Err(Error::TooNarrow { value: 256, most: 255, .. })));
    assert_holds(&data, &before).and(assert_holds(&other, &before))
}

fn a_bad_index_is_reported<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    let (table, mut indices, mut output) =
        (exec.vector::<u32>(5)?, exec.vector::<u32>(9000)?, exec.vector(9000)?);
    indices.set(4321, 5)?;
    let outcome = exec.inclusive_scan_along(
        gather(&table, &indices),
        Axis::new(&[3000, 3], 0),
        &mut output,
        Plus,
    );
    assert_eq!(outcome, Err(Error::IndexOutOfRange { index: 5, len: 5 }));
    Ok(())
}
