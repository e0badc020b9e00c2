//! `ndarray`'s arrays as inputs and outputs.

use impel::prelude::*;
use impel::{Error, Result};
use ndarray::{ArcArray2, Array2, Array3, ArrayRef2, ShapeBuilder, array, s};

#[test]
fn each_axis_agrees_with_ndarrays_own() -> Result<()> {
    let x = Array3::from_shape_fn((3, 20, 5), |(a, b, c)| 100 * a + b * c);
    for number in 0..3 {
        let (mut sums, mut prefixes) = (x.sum_axis(ndarray::Axis(number)), x.clone());
        let expected = sums.map(|sum| sum + 7);
        Seq.reduce_along(&x, Axis::of(&x, number), &mut sums, 7, Plus)?;
        assert_eq!(sums, expected);

        let mut expected = x.clone();
        expected.accumulate_axis_inplace(ndarray::Axis(number), |before, item| *item += before);
        Seq.inclusive_scan_along_in_place(&mut prefixes, Axis::of(&x, number), Plus)?;
        assert_eq!(prefixes, expected);
    }
    Ok(())
}

#[test]
fn views_and_references_are_used_where_they_lie() -> Result<()> {
    fn sort_rows(matrix: &mut ArrayRef2<i32>) -> Result<()> {
        let rows = Axis::of(matrix, 1);
        Seq.sort_along(matrix, rows)
    }
    let mut x = array![[3, 1], [9, 4], [6, 5]];
    sort_rows(&mut x.slice_mut(s![1.., ..]))?;
    Seq.transform_in_place(x.row_mut(0), |item: i32| -item)?;
    assert_eq!(x, array![[-3, -1], [4, 9], [5, 6]]);
    assert_eq!(Seq.reduce(zip((x.row(1), x.row(2))).map(|(a, b): (i32, i32)| a * b), 0, Plus)?, 74);
    Ok(())
}

#[test]
fn writing_to_a_shared_array_leaves_its_clones_alone() -> Result<()> {
    let first = ArcArray2::from_elem((2, 2), 1);
    let mut second = first.clone();
    Seq.fill(&mut second, 5)?;
    assert_eq!((first.sum(), second.sum()), (4, 20));
    Ok(())
}

#[test]
fn an_array_is_copied_to_any_policy_and_back() -> Result<()> {
    let (exec, x, mut turned) = (Auto::new()?, array![[1, 2, 3], [4, 5, 6]], Array2::zeros((3, 2)));
    let (mut input, mut output) = (exec.vector(6)?, exec.vector(6)?);
    copy(&x, &mut input)?;
    exec.transpose(&input, [2, 3], &mut output)?;
    copy(&output, &mut turned)?;
    assert_eq!(turned, x.t());
    Ok(())
}

#[test]
fn any_other_layout_is_refused() -> Result<()> {
    let (x, mut by_columns) = (array![[1, 2], [3, 4]], Array2::from_elem((2, 2).f(), 9));
    let mut sums = [0; 2];
    assert_eq!(
        Seq.reduce_along(x.t(), Axis::of(&x, 0), &mut sums, 0, Plus),
        Err(Error::NotRowMajor)
    );
    assert_eq!(Seq.reduce(x.column(0), 0, Plus), Err(Error::NotRowMajor));
    assert_eq!(Seq.copy(&x, &mut by_columns), Err(Error::NotRowMajor));
    assert_eq!(Seq.sort(&mut by_columns), Err(Error::NotRowMajor));
    assert_eq!(copy(&x, &mut by_columns), Err(Error::NotRowMajor));
    assert_eq!((sums, by_columns.sum()), ([0; 2], 36));
    Seq.reduce_along(&x.t().as_standard_layout(), Axis::of(&x, 0), &mut sums, 0, Plus)?;
    assert_eq!(sums, [3, 7]);
    Ok(())
}
