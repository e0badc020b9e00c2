//! Lloyd's k-means. Its float sums have the same bits on every backend, so every backend takes the
//! same number of steps to the same centres.

use impel::Result;
use impel::prelude::*;
use impel::random::Philox;

type Point = [f32; 2];

#[device]
fn nearest(centres: &[Point], [x, y]: Point) -> u32 {
    let (mut best, mut least) = (0, f32::INFINITY);
    for (index, &[cx, cy]) in centres.iter().enumerate() {
        let distance = (x - cx) * (x - cx) + (y - cy) * (y - cy);
        if distance < least {
            (best, least) = (index as u32, distance);
        }
    }
    best
}

/// Moves each centre to the mean of the points nearest to it, until none moves.
fn kmeans<P: ExecutionPolicy>(
    exec: &P,
    points: &Vector<Point, P::System>,
    guesses: &[Point],
) -> Result<Vec<Point>> {
    const MAX_STEPS: usize = 100;
    let mut centres = exec.upload(guesses)?;
    for _ in 0..MAX_STEPS {
        let mut sums = exec.vector::<(Point, u32)>(centres.len())?;
        let groups = points.map(op!(|point| nearest(&centres, point)));
        exec.scatter_reduce(points.map(op!(|point| (point, 1u32))), groups, &mut sums, Plus)?;
        let means = exec.collect(zip((&sums, &centres)).map(op!(|((sum, count), centre)| {
            if count == 0 { centre } else { sum.map(|total| total / count as f32) }
        })))?;
        if exec.equal(&means, &centres)? {
            break;
        }
        centres = means;
    }
    centres.to_vec()
}

const BLOBS: [Point; 3] = [[-6.0, 0.0], [5.0, 5.0], [4.0, -7.0]];

fn around_the_blobs<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Vector<Point, P::System>> {
    exec.collect(counting(0..len).map(op!(|at| {
        let (mut random, [x, y]) = (Philox::new(1, at as u64), BLOBS[at % 3]);
        [x + 6.0 * random.uniform_f32() - 3.0, y + 6.0 * random.uniform_f32() - 3.0]
    })))
}

fn main() -> Result<()> {
    let exec = Auto::new()?;
    let guesses = [[0.0, 0.0], [1.0, 1.0], [1.0, -1.0]];
    let centres = kmeans(&exec, &around_the_blobs(&exec, 300_000)?, &guesses)?;
    println!("found {centres:?} on {}\n  for {BLOBS:?}", exec.name());
    Ok(())
}

#[test]
fn finds_the_mean_of_each_blob() -> Result<()> {
    let (exec, stray) = (Auto::new()?, [90.0, 90.0]);
    let points = around_the_blobs(&exec, 9000)?;
    let centres = kmeans(&exec, &points, &[[0.0, 0.0], [1.0, 1.0], [1.0, -1.0], stray])?;
    let points = points.to_vec()?;
    for (blob, axis) in (0..3).flat_map(|blob| [(blob, 0), (blob, 1)]) {
        let sum: f64 = points[blob..].iter().step_by(3).map(|point| f64::from(point[axis])).sum();
        assert!((f64::from(centres[blob][axis]) - sum / 3000.0).abs() < 1e-5, "{centres:?}");
    }
    assert_eq!(centres[3], stray);
    main()
}
