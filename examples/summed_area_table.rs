//! A summed-area table, which gives the sum of any rectangle of an image from four lookups.

use impel::Result;
use impel::prelude::*;

/// For each pixel, the sum of those that lie neither below it nor to its right.
fn summed_area_table<P: ExecutionPolicy>(
    exec: &P,
    image: &Vector<u8, P::System>,
    (width, height): (usize, usize),
) -> Result<Vector<u64, P::System>> {
    let [columns, rows] = [0, 1].map(|axis| Axis::new(&[height, width], axis));
    let mut table = exec.vector(image.len())?;
    exec.inclusive_scan_along(image.map(op!(u64::from)), columns, &mut table, Plus)?;
    exec.inclusive_scan_along_in_place(&mut table, rows, Plus)?;
    Ok(table)
}

fn main() -> Result<()> {
    let (exec, width, height) = (Auto::new()?, 1920, 1080);
    let pixels = counting(0..width * height).map(op!(|at| ((at % width) ^ (at / width)) as u8));
    let table = summed_area_table(&exec, &exec.collect(pixels)?, (width, height))?;
    let at = |x: usize, y: usize| table.get(y * width + x);
    let sum = at(511, 511)? + at(255, 255)? - at(255, 511)? - at(511, 255)?;
    println!("the mean of a square of 256 is {}, on {}", sum as f64 / 65_536.0, exec.name());
    Ok(())
}

#[test]
fn agrees_with_a_loop() -> Result<()> {
    let exec = Auto::new()?;
    for (width, height) in [(0, 3), (1, 40), (40, 1), (61, 37)] {
        let image = Vec::from_iter((0..width * height).map(|at| (at * at % 251) as u8));
        let expected = (0..image.len()).map(|corner| {
            let inside = (0..=corner).filter(|at| at % width <= corner % width);
            inside.map(|at| u64::from(image[at])).sum::<u64>()
        });
        let table = summed_area_table(&exec, &exec.upload(&image)?, (width, height))?;
        assert_eq!(table.to_vec()?, Vec::from_iter(expected));
    }
    main()
}
