//! Each family over words of several shapes. Uniform ones are the twin.

use impel::Result;
use impel::prelude::*;
use impel::view::{Slice, SliceMut};

use super::{TOP, report};
use crate::is_chosen;
use crate::workloads::Step;
use crate::workloads::data::mix;

const FEW: usize = 256;
/// How many items share a key or a segment, on average.
const MEAN_RUN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Uniform,
    /// Each octave is as likely as any other.
    Zipf,
    Constant,
    Sorted,
    Reversed,
    /// Uniform, with inputs 1 item into their vectors and outputs 3.
    Misaligned,
}

use Shape::*;

/// The twin comes first.
const SHAPES: [Shape; 6] = [Uniform, Zipf, Constant, Sorted, Reversed, Misaligned];

/// What a family reads as `x`. Each is made from numbers of the row's shape.
#[derive(Clone, Copy)]
enum Source {
    /// Those numbers, below this one.
    Below(usize),
    /// The same, below the length.
    Places,
    /// Sorted within each half.
    Halves,
    /// Sorted, so that each number's run is as long as the number is common.
    Runs,
    /// The offsets of those runs, empty ones too.
    Offsets,
}

use Source::*;

const WORDS: Source = Below(u32::MAX as usize);

type In<'a, P> = Slice<'a, u32, <P as impel::backend::Backend>::System>;
type Out<'a, P> = SliceMut<'a, u32, <P as impel::backend::Backend>::System>;

/// All are words, so that few kernels are compiled.
struct Arguments<'a, P: ExecutionPolicy> {
    x: In<'a, P>,
    /// Uniform, and the same in ascending order.
    values: In<'a, P>,
    sorted: In<'a, P>,
    /// Each run starts with `x` here, or with the values if `x` is offsets.
    data: Out<'a, P>,
    out: Out<'a, P>,
}

type Call<P> = fn(&P, Arguments<P>) -> Result<()>;

#[device]
fn is_low(word: u32) -> bool {
    word < 1 << 31
}

/// Neither exact nor sorted by digits, these take the methods that floats and users' operators do.
#[device]
fn add(a: u32, b: u32) -> u32 {
    a.wrapping_add(b)
}

#[device]
fn less(a: u32, b: u32) -> bool {
    a < b
}

fn halves<S: System>(x: Slice<u32, S>) -> [Slice<u32, S>; 2] {
    [x.slice(..x.len() / 2), x.slice(x.len() / 2..)]
}

fn histogram<P: ExecutionPolicy>(exec: &P, x: In<P>, counts: Out<P>) -> Result<()> {
    let bins = counts.len() as u32;
    exec.histogram_even(x, counts, 0..bins)
}

#[rustfmt::skip]
fn families<P: ExecutionPolicy>() -> Vec<(&'static str, Source, Call<P>)> {
    vec![
        ("transform", WORDS, |exec, it| exec.transform(it.x, it.out, op!(|x: u32| !x))),
        ("reduce", WORDS, |exec, it| exec.reduce(it.x, 0, op!(add)).map(drop)),
        ("min_element", WORDS, |exec, it| exec.min_element(it.x).map(drop)),
        ("find_if", WORDS, |exec, it| exec.find_if(it.x, op!(|x| x == u32::MAX)).map(drop)),
        ("scan", WORDS, |exec, it| exec.inclusive_scan(it.x, it.out, op!(add))),
        ("copy_if", WORDS, |exec, it| exec.copy_if(it.x, it.out, op!(is_low)).map(drop)),
        ("remove_if", WORDS, |exec, it| exec.remove_if(it.data, op!(is_low)).map(drop)),
        ("partition", WORDS, |exec, it| exec.partition(it.data, op!(is_low)).map(drop)),
        ("unique", Runs, |exec, it| exec.unique_copy(it.x, it.out).map(drop)),
        ("scan_by_key", Runs, |exec, it| exec.inclusive_scan_by_key(it.x, it.values, it.out, op!(add))),
        ("reduce_by_key", Runs, |exec, it| exec.reduce_by_key(it.x, it.values, it.data, it.out, op!(add)).map(drop)),
        ("segmented_scan", Offsets, |exec, it| exec.segmented_inclusive_scan(it.values, it.x, it.out, op!(add))),
        ("segmented_reduce", Offsets, |exec, it| exec.segmented_reduce(it.values, it.x, it.out.slice(..it.x.len() - 1), 0, op!(add))),
        ("segmented_sort", Offsets, |exec, it| exec.segmented_sort(it.data, it.x)),
        ("expand", Offsets, |exec, it| exec.expand(it.x, zip((it.data, it.out)))),
        ("gather", Places, |exec, it| exec.copy(gather(it.values, it.x), it.out)),
        ("scatter", Places, |exec, it| exec.scatter(it.values, it.x, it.out)),
        ("scatter_max", Places, |exec, it| exec.scatter_reduce(it.values, it.x, it.out, Max)),
        ("scatter_add_few", Below(FEW), |exec, it| exec.scatter_reduce(it.values, it.x, it.out.slice(..FEW), op!(add))),
        ("scatter_add_many", Places, |exec, it| exec.scatter_reduce(it.values, it.x, it.out, op!(add))),
        ("histogram_few", Below(FEW), |exec, it| histogram(exec, it.x, it.out.slice(..FEW))),
        ("histogram_many", Places, |exec, it| histogram(exec, it.x, it.out)),
        ("sort", WORDS, |exec, it| exec.sort(it.data)),
        ("sort_by_key", WORDS, |exec, it| exec.sort_by_key(it.data, it.out)),
        ("sort_by", WORDS, |exec, it| exec.sort_by(it.data, op!(less))),
        ("top_k", WORDS, |exec, it| exec.top_k(it.x, it.out.slice(..TOP))),
        ("merge", Halves, |exec, it| { let [a, b] = halves(it.x); exec.merge(a, b, it.out) }),
        ("set_union", Halves, |exec, it| { let [a, b] = halves(it.x); exec.set_union(a, b, it.out).map(drop) }),
        ("lower_bound", WORDS, |exec, it| exec.lower_bound(it.sorted, it.x, it.out)),
    ]
}

/// A vector that holds `x` after `skip` items.
fn make<P: ExecutionPolicy>(
    exec: &P,
    (source, shape): (Source, Shape),
    skip: usize,
    len: usize,
) -> Result<Vector<u32, P::System>> {
    let limit = match source {
        Below(limit) => limit as u32,
        Places => len as u32,
        Halves => u32::MAX,
        Runs | Offsets => (len / MEAN_RUN) as u32,
    };
    let (is_zipf, is_constant, is_sorted, is_reversed) =
        (shape == Zipf, shape == Constant, shape == Sorted, shape == Reversed);
    let octaves = limit.ilog2();
    let numbers = counting(0..len).map(op!(|i| {
        let (bits, octave) = ((mix(i) >> 32) as u32, 1u32 << (mix(i) as u32 % octaves));
        let rank = (if is_reversed { len - 1 - i } else { i }) as u64;
        if is_zipf {
            octave - 1 + bits % octave
        } else if is_constant {
            limit / 3
        } else if is_sorted || is_reversed {
            (rank * limit as u64 / len as u64) as u32
        } else {
            bits % limit
        }
    }));
    let mut x = exec.vector(skip + len)?;
    exec.copy(numbers, x.slice_mut(skip..))?;
    let seam = if let Halves = source { skip + len / 2 } else { skip };
    if let Halves | Runs | Offsets = source {
        exec.sort(x.slice_mut(skip..seam)).and(exec.sort(x.slice_mut(seam..)))?;
    }
    let Offsets = source else { return Ok(x) };
    let (runs, mut offsets) =
        (exec.collect(counting(0..limit + 1))?, exec.vector(skip + limit as usize + 1)?);
    exec.lower_bound(x.slice(skip..), runs.slice(..), offsets.slice_mut(skip..)).map(|()| offsets)
}

pub fn time<P: ExecutionPolicy>(exec: &P, len: usize, only: &str) -> Result<()> {
    let (values, sorted) =
        (make(exec, (WORDS, Uniform), 0, len + 1)?, make(exec, (WORDS, Sorted), 0, len + 1)?);
    let (mut data, mut out) = (exec.vector(len + 3)?, exec.vector(len + 3)?);
    for (family, source, call) in families::<P>() {
        let name = |shape: Shape| format!("{shape:?}").to_lowercase();
        let is_wanted = |&shape: &Shape| is_chosen(&format!("{family}/{}", name(shape)), only);
        let mut twin = None;
        for shape in SHAPES {
            if !(is_wanted(&shape) || shape == Uniform && SHAPES.iter().any(is_wanted)) {
                continue;
            }
            let (from, to) = if shape == Misaligned { (1, 3) } else { (0, 0) };
            let x = make(exec, (source, shape), from, len)?;
            let (x, values) = (x.slice(from..), values.slice(from..from + len));
            let steps = &mut |step| {
                let (data, out) = (data.slice_mut(to..to + len), out.slice_mut(to..to + len));
                match step {
                    Step::Restore => exec.copy(if let Offsets = source { values } else { x }, data),
                    Step::Run => {
                        let sorted = sorted.slice(from..from + len);
                        call(exec, Arguments { x, values, sorted, data, out })
                    }
                }
            };
            report((family, &name(shape), len), &mut twin, steps)?;
        }
    }
    Ok(())
}
