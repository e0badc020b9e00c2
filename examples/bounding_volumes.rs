//! A tree of bounding boxes, built from the leaves up in one call, by Apetrei's "Fast and Simple
//! Agglomerative LBVH Construction" (2014). Of a node's two children, the second to arrive goes on.

use std::sync::atomic::Ordering::AcqRel;

use impel::Result;
use impel::prelude::*;
use impel::random::Philox;

const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy, Element)]
struct Bounds {
    low: [f32; 3],
    high: [f32; 3],
}

#[device]
impl Bounds {
    fn around(mut self, other: Self) -> Self {
        for axis in 0..3 {
            self.low[axis] = self.low[axis].min(other.low[axis]);
            self.high[axis] = self.high[axis].max(other.high[axis]);
        }
        self
    }

    fn meets(&self, other: &Self) -> bool {
        let mut meets = true;
        for axis in 0..3 {
            meets &= self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis];
        }
        meets
    }

    /// Where its low corner lies along a Z-order curve through the unit cube.
    fn morton_code(&self) -> u64 {
        let mut code = 0;
        for bit in 0..30 {
            code |= ((self.low[bit % 3] * 1023.0) as u64 >> (bit / 3) & 1) << bit;
        }
        code
    }
}

/// Node `i` parts leaf `i` from the next. The leaves follow those inner nodes.
struct Tree<S: System> {
    bounds: Vector<Bounds, S>,
    /// Two for each inner node, and last the root.
    links: Vector<u32, S>,
}

/// There must be at least one box.
fn build<P: ExecutionPolicy>(
    exec: &P,
    boxes: &Vector<Bounds, P::System>,
) -> Result<Tree<P::System>> {
    let inner = boxes.len() - 1;
    // A box's number makes its key differ from all others.
    let mut keys = exec.collect(
        boxes.enumerate().map(op!(|(at, it): (usize, Bounds)| it.morton_code() << 32 | at as u64)),
    )?;
    exec.sort(&mut keys)?;

    let mut tree = Tree { bounds: exec.vector(2 * inner + 1)?, links: exec.vector(2 * inner + 1)? };
    let mut meetings = exec.collect(constant(NOBODY, inner))?;
    let far_ends = meetings.atomic();
    // SAFETY: one climber writes each place, and another reads it only after they have met.
    let (bounds, links) = unsafe { (tree.bounds.shared_mut(), tree.links.shared_mut()) };
    let climb = op!(|leaf: usize| {
        let (mut node, mut first, mut last) = (inner + leaf, leaf, leaf);
        bounds.set(node, boxes[keys[leaf] as u32 as usize]);
        while last - first < inner {
            // The parent lies on the side where the next key is more alike.
            let is_left = first == 0
                || last < inner && keys[last] ^ keys[last + 1] < keys[first - 1] ^ keys[first];
            let (parent, far_end) = if is_left { (last, first) } else { (first - 1, last) };
            links.set(2 * parent + !is_left as usize, node as u32);
            let siblings_end = far_ends[parent].swap(far_end as u32, AcqRel);
            if siblings_end == NOBODY {
                return;
            }
            let sibling = links.get(2 * parent + is_left as usize) as usize;
            bounds.set(parent, bounds.get(node).around(bounds.get(sibling)));
            (first, last) = (first.min(siblings_end as usize), last.max(siblings_end as usize));
            node = parent;
        }
        links.set(2 * inner, node as u32);
    });
    exec.for_each(counting(0..inner + 1), climb).map(|()| tree)
}

/// How many of the tree's boxes each query meets.
fn count_hits<P: ExecutionPolicy>(
    exec: &P,
    Tree { bounds, links }: &Tree<P::System>,
    queries: &Vector<Bounds, P::System>,
) -> Result<Vector<u32, P::System>> {
    let inner = links.len() / 2;
    exec.collect(queries.map(op!(|query: Bounds| {
        // A level for each bit of a key.
        let (mut stack, mut depth, mut hits) = ([links[2 * inner]; 64], 1, 0);
        while depth > 0 {
            depth -= 1;
            let node = stack[depth] as usize;
            if !bounds[node].meets(&query) {
                continue;
            }
            if node >= inner {
                hits += 1;
            } else {
                (stack[depth], stack[depth + 1]) = (links[2 * node], links[2 * node + 1]);
                depth += 2;
            }
        }
        hits
    })))
}

fn cubes(count: usize, side: f32) -> Vec<Bounds> {
    let mut random = Philox::new(count as u64, 0);
    let corners = std::iter::repeat_with(|| [(); 3].map(|()| random.uniform_f32()));
    corners.map(|low| Bounds { low, high: low.map(|x| x + side) }).take(count).collect()
}

fn main() -> Result<()> {
    let exec = Auto::new()?;
    let boxes = exec.adopt(cubes(50_000, 0.01))?;
    let hits = count_hits(&exec, &build(&exec, &boxes)?, &boxes)?;
    let pairs = (exec.reduce(&hits, 0, Plus)? - boxes.len() as u32) / 2;
    println!("{pairs} pairs of {} boxes overlap, on {}", boxes.len(), exec.name());
    Ok(())
}

#[test]
fn agrees_with_a_loop() -> Result<()> {
    let (exec, queries) = (Auto::new()?, cubes(300, 0.2));
    for boxes in [cubes(1, 0.5), cubes(2, 0.5), cubes(3, 0.5).repeat(100), cubes(20_000, 0.01)] {
        let hits =
            count_hits(&exec, &build(&exec, &exec.upload(&boxes)?)?, &exec.upload(&queries)?)?;
        let expected =
            queries.iter().map(|query| boxes.iter().filter(|it| it.meets(query)).count() as u32);
        assert_eq!(hits.to_vec()?, Vec::from_iter(expected));
    }
    main()
}
