//! What a program can rely on once it has imported the prelude.

use impel::prelude::*;

#[test]
fn the_standard_librarys_methods_keep_their_meaning() {
    let (mut vec, array) = (vec![1, 2, 3], &[1, 2, 3]);
    vec.reverse();
    vec.fill_with(|| 7);
    assert_eq!(array.map(|x| x * 2), [2, 4, 6]);
    assert_eq!(
        vec.iter().chain(array).rev().step_by(2).enumerate().map(|(i, x)| i * x).sum::<usize>(),
        15
    );
}

#[test]
fn a_generic_input_or_output_has_the_adaptors() -> impel::Result<()> {
    fn mirror(
        from: impl Input<Host, Item = u8>,
        to: impl Output<Host, Item = u8>,
    ) -> impel::Result<()> {
        Seq.copy(from.map(op!(|x| 2 * x)).slice(1..), to.rev())
    }
    let mut mirrored = [0; 2];
    mirror(&[1, 2, 3], &mut mirrored)?;
    assert_eq!(mirrored, [6, 4]);
    Ok(())
}

#[test]
fn host_vectors_convert_without_a_copy() -> impel::Result<()> {
    let vec = vec![1u64, 2, 3];
    let address = vec.as_ptr();
    let mut vector = Vector::from(vec);
    vector.as_mut_slice()[0] = 5;
    assert_eq!(vector.as_slice().as_ptr(), address);
    let vec = Vec::from(vector);
    assert_eq!((vec.as_ptr(), &vec[..]), (address, &[5, 2, 3][..]));

    let mut grown = Vec::from(Seq.vector::<u64>(0)?);
    grown.push(1);
    assert_eq!(grown, [1]);
    Ok(())
}

#[test]
fn a_vector_of_another_resource_converts_by_a_copy() -> impel::Result<()> {
    let exec = Seq.with_resource(impel::LimitedResource::bytes(Seq.resource(), 100));
    assert_eq!(Vec::from(exec.upload(&[1u8, 2])?), [1, 2]);
    assert_eq!(exec.resource().usage(), Some(impel::Usage::default()));
    Ok(())
}

#[test]
fn host_policies_take_slices_and_plain_closures() -> impel::Result<()> {
    let (names, mut lengths) = (["a".to_owned(), "bcd".to_owned()], vec![0; 2]);
    Seq.transform(counting(0..2), &mut lengths, |i: usize| names[i].len())?;
    Seq.inclusive_scan_in_place(&mut lengths[..], |a, b| a + b)?;
    assert_eq!(lengths, [1, 4]);
    Ok(())
}
