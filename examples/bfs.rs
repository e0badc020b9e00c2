//! Breadth-first search, a frontier at a time. Each step's work is spread over the frontier's edges,
//! so one vertex of huge degree holds up nothing.

use impel::Result;
use impel::prelude::*;
use impel::random::Philox;

const UNREACHED: u32 = u32::MAX;

struct Graph<S: System> {
    /// Where each vertex's edges start, and where the last one's end.
    offsets: Vector<usize, S>,
    targets: Vector<u32, S>,
}

fn graph<P: ExecutionPolicy>(
    exec: &P,
    vertices: u32,
    edges: &[(u32, u32)],
) -> Result<Graph<P::System>> {
    let (mut sources, mut targets) = (exec.vector(edges.len())?, exec.vector(edges.len())?);
    exec.copy(&exec.upload(edges)?, zip((&mut sources, &mut targets)))?;
    exec.sort_by_key(&mut sources, &mut targets)?;
    let mut offsets = exec.vector(vertices as usize + 1)?;
    exec.lower_bound(&sources, counting(0..vertices + 1), &mut offsets)?;
    Ok(Graph { offsets, targets })
}

/// The number of edges on a shortest path from `root` to each vertex.
fn depths<P: ExecutionPolicy>(
    exec: &P,
    Graph { offsets, targets }: &Graph<P::System>,
    root: u32,
) -> Result<Vector<u32, P::System>> {
    let mut depths = exec.collect(constant(UNREACHED, offsets.len() - 1))?;
    let (mut frontier, mut depth) = (exec.upload(&[root])?, 0);
    while !frontier.is_empty() {
        exec.scatter(constant(depth, frontier.len()), &frontier, &mut depths)?;

        let degrees = gather(offsets.pairs(), &frontier).map(op!(|(start, end)| end - start));
        let mut starts = exec.vector::<usize>(frontier.len() + 1)?;
        let mut next = exec.vector(exec.counts_to_offsets(degrees, &mut starts)?)?;
        let target = op!(|(at, nth): (usize, usize)| targets[offsets[frontier[at] as usize] + nth]);
        exec.expand(&starts, next.map_output(target))?;

        frontier = exec.filter(&next, op!(|vertex| depths[vertex as usize] == UNREACHED))?;
        exec.sort(&mut frontier)?;
        let distinct = exec.unique(&mut frontier)?;
        frontier.truncate(distinct);
        depth += 1;
    }
    Ok(depths)
}

fn random_edges(vertices: u32, count: usize) -> Vec<(u32, u32)> {
    let mut random = Philox::new(1, 0);
    let mut vertex = || random.range_u32(0..vertices);
    Vec::from_iter((0..count).map(|_| (vertex(), vertex())))
}

fn main() -> Result<()> {
    const VERTICES: u32 = 200_000;
    let exec = Auto::new()?;
    let depths = depths(&exec, &graph(&exec, VERTICES, &random_edges(VERTICES, 1_000_000))?, 0)?;
    let mut counts = exec.vector::<u32>(16)?;
    exec.histogram_even(&depths, &mut counts, 0..16)?;
    println!("vertices at each depth, on {}: {:?}", exec.name(), counts.to_vec()?);
    Ok(())
}

#[test]
fn agrees_with_a_queue() -> Result<()> {
    let exec = Auto::new()?;
    for (vertices, count) in [(1, 0), (1, 3), (3000, 7000)] {
        let edges = random_edges(vertices, count);
        let mut expected = vec![UNREACHED; vertices as usize];
        let mut queue = std::collections::VecDeque::from([(0, 0)]);
        while let Some((vertex, depth)) = queue.pop_front() {
            if expected[vertex as usize] == UNREACHED {
                expected[vertex as usize] = depth;
                let leaving = edges.iter().filter(|edge| edge.0 == vertex);
                queue.extend(leaving.map(|edge| (edge.1, depth + 1)));
            }
        }
        assert_eq!(depths(&exec, &graph(&exec, vertices, &edges)?, 0)?.to_vec()?, expected);
    }
    main()
}
