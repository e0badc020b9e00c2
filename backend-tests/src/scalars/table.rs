//! Runs a table of expressions on both sides, and compares their bits.

use std::fmt::Debug;

use impel_core::Result;
use impel_core::prelude::*;
use impel_core::random::Philox;

/// How far apart two results are, given as bits.
pub type Distance = fn(u128, u128) -> u128;

pub fn exact(a: u128, b: u128) -> u128 {
    (a != b).into()
}

pub struct Row {
    pub text: &'static str,
    pub distance: Distance,
    pub limit: u128,
}

/// Defines a case from expressions of `$a`, `$b` and `$c`, in groups that share a way of turning
/// a result into bits and of comparing those. `=> n` allows a distance of n.
macro_rules! table {
    (
        $case:ident($a:ident: $A:ty, $b:ident: $B:ty, $c:ident: $C:ty) on $inputs:expr;
        $($bits:path, $distance:path: [$($expr:expr $(=> $limit:literal)?),+ $(,)?])+
    ) => {
        pub fn $case<P: impel_core::ExecutionPolicy>(exec: &P) -> impel_core::Result<()> {
            const ROWS: &[crate::scalars::table::Row] = &[$($(crate::scalars::table::Row { text: stringify!($expr), distance: $distance, limit: 0 $(+ $limit)? }),+),+];

            // Not inlined, so that this crate's own setting decides on overflow checks.
            #[impel_core::device]
            #[inline(never)]
            #[allow(unused_variables, clippy::all, reason = "every form is spelled out for every type")]
            fn results(($a, $b, $c): ($A, $B, $C)) -> [u128; ROWS.len()] {
                [$($($bits($expr)),+),+]
            }
            crate::scalars::table::compare(exec, ROWS, &$inputs, impel_core::op!(results), results)
        }
    };
}
pub(crate) use table;

pub fn compare<P: ExecutionPolicy, I: Element + Debug, const N: usize>(
    exec: &P,
    rows: &[Row],
    inputs: &[I],
    op: impl OpOn<P::System, (I,), Output = [u128; N]>,
    host: fn(I) -> [u128; N],
) -> Result<()> {
    let found = exec.collect(exec.upload(inputs)?.map(op))?.to_vec()?;
    let expected = Vec::from_iter(inputs.iter().map(|&input| host(std::hint::black_box(input))));
    judge(rows, found.as_flattened(), expected.as_flattened(), &|at| {
        format!("{} {:?}", std::any::type_name::<I>(), inputs[at])
    });
    Ok(())
}

fn judge(rows: &[Row], found: &[u128], expected: &[u128], describe: &dyn Fn(usize) -> String) {
    let mut failures = String::new();
    for (column, row) in rows.iter().enumerate() {
        let cells = (column..found.len()).step_by(rows.len());
        let (worst, cell) = cells
            .map(|cell| ((row.distance)(found[cell], expected[cell]), cell))
            .max()
            .expect("there are inputs");
        let input = describe(cell / rows.len());
        if worst > row.limit {
            failures += &format!(
                "\n{} is {:#x}, not {:#x} ({worst} apart), on {input}",
                row.text, found[cell], expected[cell]
            );
        } else if row.limit > 0 && std::env::var_os("IMPEL_PRINT_ULPS").is_some() {
            println!("{worst} ulp: {} on {input}", row.text);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// Every pair of edge values with every third operand, and then `count` random triples.
pub fn triples<T: Copy, C: Copy>(
    edges: &[T],
    thirds: &[C],
    count: u64,
    random: impl Fn(&mut Philox) -> (T, T, C),
) -> Vec<(T, T, C)> {
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let on_edges = pairs.flat_map(|(a, b)| thirds.iter().map(move |&c| (a, b, c)));
    let count = crate::support::capped(count as usize) as u64;
    on_edges.chain((0..count).map(|stream| random(&mut Philox::new(1, stream)))).collect()
}

/// A number of any width, with all widths equally likely.
pub fn random_bits(random: &mut Philox, max_bits: u32) -> u128 {
    let bits = (u128::from(random.next_u64()) << 64 | u128::from(random.next_u64()))
        >> (127 - random.range_u32(0..max_bits));
    if random.next_u32().is_multiple_of(2) { bits } else { !bits }
}

#[device]
pub fn flag(value: bool) -> u128 {
    value as u128
}

/// For an expression that gives bits already.
#[device]
pub fn same(bits: u128) -> u128 {
    bits
}
