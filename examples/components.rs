//! The connected components of a graph, by a union-find that takes all the edges at once. A root is only
//! ever hung under a smaller one, so the labels do not depend on the order of the edges.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use impel::Result;
use impel::prelude::*;
use impel::random::Philox;

/// Halves the path as it goes.
#[device]
fn root(parents: &[AtomicU32], mut vertex: u32) -> u32 {
    loop {
        let parent = parents[vertex as usize].load(Relaxed);
        let grandparent = parents[parent as usize].load(Relaxed);
        if parent == grandparent {
            return parent;
        }
        parents[vertex as usize].fetch_min(grandparent, Relaxed);
        vertex = grandparent;
    }
}

#[device]
fn unite(parents: &[AtomicU32], mut a: u32, mut b: u32) {
    while a != b {
        (a, b) = (root(parents, a), root(parents, b));
        let (low, high) = (a.min(b), a.max(b));
        match parents[high as usize].compare_exchange(high, low, Relaxed, Relaxed) {
            Ok(_) => return,
            Err(parent) => (a, b) = (low, parent),
        }
    }
}

/// Labels each vertex with the least one in its component.
fn components<P: ExecutionPolicy>(
    exec: &P,
    vertices: u32,
    edges: &[(u32, u32)],
) -> Result<Vector<u32, P::System>> {
    let (mut forest, mut labels) =
        (exec.collect(counting(0..vertices))?, exec.collect(counting(0..vertices))?);
    let parents = forest.atomic();
    exec.for_each(&exec.upload(edges)?, op!(|(a, b)| unite(parents, a, b)))?;
    exec.for_each(&mut labels, op!(|label| *label = root(parents, *label)))?;
    Ok(labels)
}

fn random_edges(vertices: u32, count: usize) -> Vec<(u32, u32)> {
    let mut random = Philox::new(1, 0);
    let mut vertex = || random.range_u32(0..vertices);
    Vec::from_iter((0..count).map(|_| (vertex(), vertex())))
}

fn main() -> Result<()> {
    const VERTICES: u32 = 500_000;
    let exec = Auto::new()?;
    let labels = components(&exec, VERTICES, &random_edges(VERTICES, 400_000))?;
    let count =
        exec.count_if(labels.enumerate(), op!(|(vertex, label)| vertex == label as usize))?;
    println!("{count} components, on {}", exec.name());
    Ok(())
}

#[test]
fn agrees_with_a_loop() -> Result<()> {
    let exec = Auto::new()?;
    for (vertices, count) in [(1, 0), (1, 3), (30_000, 14_000), (30_000, 60_000)] {
        let (edges, mut expected) = (random_edges(vertices, count), Vec::from_iter(0..vertices));
        while edges.iter().any(|&(a, b)| expected[a as usize] != expected[b as usize]) {
            for &(a, b) in &edges {
                let least = expected[a as usize].min(expected[b as usize]);
                (expected[a as usize], expected[b as usize]) = (least, least);
            }
        }
        assert_eq!(components(&exec, vertices, &edges)?.to_vec()?, expected);
    }
    main()
}
