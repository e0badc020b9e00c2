// The combining order over a power of two of nodes, as in Brent and Kung's scan. Going up leaves at each
// position m, counted from 1, the total of the largest aligned block that ends there. Going down turns those
// into prefixes. Only the first `real` nodes exist.
//
// The kernel defines `Node`, `join` and `JOIN_IS_SAFE`.

// Whether there is one, which there is not before the first item of a scan with no seed, and its value.
const Prefix: Type = (bool, Node);

fn then(before: Prefix, next: Node) -> Node {
    if before.0 { join(before.1, next) } else { next }
}

// An operator that has no loop and cannot fault does no harm on leftovers, and is cheaper than the test.
fn should_join(position: _, real: i32) -> bool {
    JOIN_IS_SAFE || position < real
}

fn sweep_up(nodes: [Node; _], real: i32) -> [Node; _] {
    up_from(1, nodes, real)
}

fn up_from(gap: _, nodes: [Node; _], real: i32) -> [Node; _] {
    if gap < len(nodes) {
        let joined = from_fn(len(nodes), |i| {
            if (i + 1) % (2 * gap) == 0 && should_join(i, real) {
                join(nodes[i - gap], nodes[i])
            } else {
                nodes[i]
            }
        });
        up_from(2 * gap, joined, real)
    } else {
        nodes
    }
}

// It leaves the last node alone, since the levels above decide how that prefix is grouped.
fn sweep_down(nodes: [Node; _], before: Prefix, real: i32) -> [Node; _] {
    down_from(len(nodes) / 2, nodes, before, real)
}

fn down_from(gap: _, nodes: [Node; _], before: Prefix, real: i32) -> [Node; _] {
    if gap > 0 {
        let joined = from_fn(len(nodes), |i| {
            if (i + 1) % (2 * gap) == gap && should_join(i, real) {
                then(if i < gap { before } else { (true, nodes[i - gap]) }, nodes[i])
            } else {
                nodes[i]
            }
        });
        down_from(gap / 2, joined, before, real)
    } else {
        nodes
    }
}

// Every thread helps to go up an array in shared memory, which any may just have written.
fn sweep_up_together(nodes: _, real: u32) {
    barrier();
    let mut gap: u32 = 1;
    while 2 * gap <= real {
        let i = 2 * gap * (thread() + 1) - 1;
        if i < real {
            nodes[i] = join(nodes[i - gap], nodes[i]);
        }
        barrier();
        gap *= 2;
    }
}

// The prefix after the first `count` nodes of such an array: a block for each bit, from the largest down.
fn fold_blocks(nodes: _, before: Prefix, count: u32) -> Prefix {
    let (mut prefix, mut end) = (before, 0 as u32);
    while end < count {
        end += 1 << highest_one(count - end);
        // Unlike `then`, this makes no further copy of a large node.
        if prefix.0 {
            prefix.1 = join(prefix.1, nodes[end - 1]);
        } else {
            prefix = (true, nodes[end - 1]);
        }
    }
    prefix
}
