//! The kinds of item and of storage that most algorithms are run on.

use std::fmt::Debug;

use impel_core::prelude::*;
use impel_core::{Op, Result};

use crate::support::{assert_same, capped, compose, lengths, mix};

/// Lists a case once for each kind, beside cases of their own.
macro_rules! cases_of_kinds {
    ([$($generic:ident),+] $(, $case:ident)* $(,)?) => {
        pub fn cases<P: impel_core::ExecutionPolicy>() -> Vec<crate::Case<P>> {
            use crate::kinds::{Kibibytes, Structs, Words, Zipped};
            let module = module_path!().rsplit("::").next().expect("a path has a segment");
            let cases: &[(&str, fn(&P) -> impel_core::Result<()>)] = &[
                $((concat!(stringify!($generic), "_of_words"), $generic::<P, Words>),
                (concat!(stringify!($generic), "_of_zips"), $generic::<P, Zipped>),
                (concat!(stringify!($generic), "_of_structs"), $generic::<P, Structs>),
                (concat!(stringify!($generic), "_of_kibibytes"), $generic::<P, Kibibytes>),)+
                $((stringify!($case), $case::<P>),)*
            ];
            cases.iter().map(|&(name, case)| (format!("{module}::{name}"), case)).collect()
        }
    };
}

pub trait Kind {
    type Item: Element + PartialEq + Debug;
    type Stored<S: System>: Stored<S, Self::Item>;

    fn lengths() -> Vec<usize>;

    /// Fewer, since a sort takes many passes. The last needs several merges on every backend.
    fn sort_lengths() -> Vec<usize>;

    /// An item with this key, whose other parts come from `noise`.
    fn item(key: u8, noise: u64) -> Self::Item;

    fn key<S>() -> impl OpOn<S, (Self::Item,), Output = u8> + Copy;

    fn key_of(item: Self::Item) -> u8 {
        call(Self::key::<Host>(), (item,))
    }

    fn has_odd_key<S>() -> impl OpOn<S, (Self::Item,), Output = bool> + Copy;

    fn same_key<S>() -> impl OpOn<S, (Self::Item, Self::Item), Output = bool> + Copy;

    fn lesser_key<S>() -> impl OpOn<S, (Self::Item, Self::Item), Output = bool> + Copy;

    fn join<S>() -> impl OpOn<S, (Self::Item, Self::Item), Output = Self::Item> + Copy;

    fn items(keys: impl IntoIterator<Item = u8>) -> Vec<Self::Item> {
        keys.into_iter().zip(0..).map(|(key, at)| Self::item(key, mix(at))).collect()
    }

    fn random(len: usize) -> Vec<Self::Item> {
        Self::items((0..len).map(|at| mix((at + len) as u64) as u8))
    }

    fn store<P: ExecutionPolicy>(
        exec: &P,
        items: &[Self::Item],
    ) -> Result<Self::Stored<P::System>> {
        Stored::new(exec, items)
    }

    fn blank<P: ExecutionPolicy>(exec: &P, len: usize) -> Result<Self::Stored<P::System>> {
        Stored::new(exec, &vec![Self::item(BLANK, 0); len])
    }
}

/// The key of the items in a new output.
pub const BLANK: u8 = 0xEE;

/// Calls on the host an operator that captures no memory.
pub fn call<A, F: Op<A>>(op: F, arguments: A) -> F::Output {
    // SAFETY: the kinds' operators capture nothing.
    unsafe { op.apply(arguments) }
}

pub trait Stored<S: System, T>: Sized {
    fn new(exec: &impl ExecutionPolicy<System = S>, items: &[T]) -> Result<Self>;
    fn input(&self) -> impl Input<S, Item = T>;
    fn data(&mut self) -> impl Input<S, Item = T> + Output<S>;
    fn read(&self) -> Result<Vec<T>>;

    /// Checks as many items as are expected, from the front.
    #[track_caller]
    fn assert_starts_with(&self, expected: &[T]) -> Result<()>
    where
        T: PartialEq + Debug,
    {
        assert_same(&self.read()?[..expected.len()], expected);
        Ok(())
    }
}

/// Items between guards, which reading checks. Whether they are aligned goes by their length.
pub struct Guarded<T, S: System> {
    vector: Vector<T, S>,
    start: usize,
    guard: Option<T>,
}

impl<T: Element + PartialEq + Debug, S: System> Stored<S, T> for Guarded<T, S> {
    fn new(exec: &impl ExecutionPolicy<System = S>, items: &[T]) -> Result<Self> {
        let (start, guard) = (if items.len() % 3 == 2 { 1 } else { 16 }, items.first().copied());
        let all = guard.map_or(Vec::new(), |guard| [&vec![guard; start], items, &[guard]].concat());
        let vector = if all.is_empty() { exec.vector(start + 1)? } else { exec.upload(&all)? };
        Ok(Self { vector, start, guard })
    }

    fn input(&self) -> impl Input<S, Item = T> {
        Vector::slice(&self.vector, self.start..self.vector.len() - 1)
    }

    fn data(&mut self) -> impl Input<S, Item = T> + Output<S> {
        self.vector.slice_mut(self.start..self.vector.len() - 1)
    }

    fn read(&self) -> Result<Vec<T>> {
        let all = self.vector.to_vec()?;
        let (guard, end) = (self.guard.unwrap_or(all[0]), all.len() - 1);
        assert!(
            all[..self.start].iter().chain(&all[end..]).all(|&it| it == guard),
            "a write out of bounds"
        );
        Ok(all[self.start..end].to_vec())
    }
}

impl<S: System> Stored<S, (u32, u32)> for [Guarded<u32, S>; 2] {
    fn new(exec: &impl ExecutionPolicy<System = S>, items: &[(u32, u32)]) -> Result<Self> {
        let (firsts, seconds): (Vec<_>, Vec<_>) = items.iter().copied().unzip();
        Ok([Guarded::new(exec, &firsts)?, Guarded::new(exec, &seconds)?])
    }

    fn input(&self) -> impl Input<S, Item = (u32, u32)> {
        zip((self[0].input(), self[1].input()))
    }

    fn data(&mut self) -> impl Input<S, Item = (u32, u32)> + Output<S> {
        let [firsts, seconds] = self;
        zip((firsts.data(), seconds.data()))
    }

    fn read(&self) -> Result<Vec<(u32, u32)>> {
        Ok(self[0].read()?.into_iter().zip(self[1].read()?).collect())
    }
}

macro_rules! kind {
    (
        $(#[$doc:meta])*
        $Kind:ident: $Item:ty, $Stored:ty, $lengths:expr, sorted: $sort_lengths:expr,
        key: |$it:ident| $key:expr, item: |$of:ident, $noise:ident| $item:expr, join: $join:expr
    ) => {
        $(#[$doc])*
        pub struct $Kind;

        const _: () = {
            #[device]
            fn key($it: &$Item) -> u8 {
                $key
            }

            impl Kind for $Kind {
                type Item = $Item;
                type Stored<S: System> = $Stored;

                fn lengths() -> Vec<usize> {
                    $lengths.into_iter().map(capped).collect()
                }

                fn sort_lengths() -> Vec<usize> {
                    $sort_lengths.map(capped).into()
                }

                fn key<S>() -> impl OpOn<S, ($Item,), Output = u8> + Copy {
                    op!(|x: $Item| key(&x))
                }

                fn item($of: u8, $noise: u64) -> $Item {
                    $item
                }

                fn has_odd_key<S>() -> impl OpOn<S, ($Item,), Output = bool> + Copy {
                    op!(|x: $Item| key(&x) % 2 == 1)
                }

                fn same_key<S>() -> impl OpOn<S, ($Item, $Item), Output = bool> + Copy {
                    op!(|a: $Item, b: $Item| key(&a) == key(&b))
                }

                fn lesser_key<S>() -> impl OpOn<S, ($Item, $Item), Output = bool> + Copy {
                    op!(|a: $Item, b: $Item| key(&a) < key(&b))
                }

                fn join<S>() -> impl OpOn<S, ($Item, $Item), Output = $Item> + Copy {
                    $join
                }
            }
        };
    };
}

/// Any change of order or of grouping changes its result.
#[device]
pub fn tangle(a: u64, b: u64) -> u64 {
    a.rotate_left(7).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ b.wrapping_add(a >> 3)
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
pub struct Padded {
    key: u8,
    state: u64,
    small: [u16; 5],
}

#[device]
fn join_blocks(a: [u64; 128], mut b: [u64; 128]) -> [u64; 128] {
    b[127] = tangle(a[127], b[127]);
    b[64] = a[64];
    b
}

kind! {
    /// With an exact operator.
    Words: u32, Guarded<u32, S>, lengths().filter(|len| ![255, 256, 1023, 1024, 33 * 16_384 + 1].contains(len)),
    sorted: [0, 1, 2, 31, 33, 1537, 2304, 2305, 18_432, 18_433, 70_001],
    key: |word| *word as u8, item: |key, noise| (noise as u32) << 8 | u32::from(key), join: Plus
}
kind! {
    /// Two vectors, with an operator that does not commute.
    Zipped: (u32, u32), [Guarded<u32, S>; 2], [0, 1, 4096, 20_012, 33 * 4096 + 1], sorted: [0, 3, 5819, 47_001],
    key: |pair| pair.1 as u8,
    item: |key, noise| (noise as u32 | 1, (noise >> 32 << 8) as u32 | u32::from(key)),
    join: op!(compose)
}
kind! {
    /// With an operator that shows the grouping.
    Structs: Padded, Guarded<Padded, S>, [0, 2, 33, 1024, 4096, 33 * 1024 + 2], sorted: [0, 2, 33, 14_200],
    key: |padded| padded.key,
    item: |key, noise| Padded { key, state: noise, small: [noise as u16; 5] },
    join: op!(|a: Padded, b: Padded| Padded { state: tangle(a.state, b.state), small: a.small, ..b })
}
kind! {
    /// Too large for shared memory.
    Kibibytes: [u64; 128], Guarded<[u64; 128], S>, [0, 1, 256, 1100], sorted: [0, 1, 300],
    key: |block| block[0] as u8,
    item: |key, noise| std::array::from_fn(|at| if at == 0 { key.into() } else { noise ^ at as u64 }),
    join: op!(join_blocks)
}

/// Keys that are random, sorted, reversed, all equal, of few values, and skewed. Their high bits
/// alone are so too.
pub fn patterns(len: usize) -> [Vec<u64>; 6] {
    let random = crate::support::random(len, |bits| bits);
    let mut sorted = random.clone();
    sorted.sort_unstable();
    let each = |key: fn(u64) -> u64| Vec::from_iter(random.iter().map(|&bits| key(bits)));
    let (equal, few, skewed) =
        (each(|_| mix(0)), each(|bits| mix(bits % 5)), each(|bits| bits >> (bits % 64)));
    let reversed = Vec::from_iter(sorted.iter().rev().copied());
    [random, sorted, reversed, equal, few, skewed]
}

pub fn sorted<K: Kind>(items: &[K::Item]) -> Vec<K::Item> {
    let mut items = items.to_vec();
    items.sort_by_key(|&item| K::key_of(item));
    items
}

/// Ways to cut `len` items into runs, as the lengths of those: all of one item, a few, dozens, one
/// run, runs that end with tiles, and a power law.
pub fn cuts(len: usize) -> impl Iterator<Item = Vec<usize>> {
    let laws: [fn(u64) -> usize; 6] = [
        |_| 1,
        |bits| 1 + bits as usize % 5,
        |bits| 1 + bits as usize % 127,
        |_| usize::MAX,
        |bits| [256, 1024, 2048, 8192, 3 * 8192, 8191, 1][bits as usize % 7],
        |bits| 1 + (bits >> 60) as usize * bits.trailing_zeros().pow(4) as usize,
    ];
    laws.into_iter().map(move |law| {
        let (mut left, mut runs) = (len, Vec::new());
        while left > 0 {
            let run = law(mix((len + runs.len()) as u64)).min(left);
            runs.push(run);
            left -= run;
        }
        runs
    })
}

/// A key for each item of such runs.
pub fn keys_of(runs: &[usize]) -> Vec<u8> {
    runs.iter()
        .enumerate()
        .flat_map(|(number, &len)| std::iter::repeat_n((number % 251) as u8, len))
        .collect()
}

/// The inclusive scan of runs in the combining order, from its definition.
pub fn scan_runs<T: Copy>(values: &[T], runs: &[usize], op: impl Fn(T, T) -> T) -> Vec<T> {
    let heads = runs.iter().flat_map(|&len| (0..len).map(|rank| rank == 0));
    let flagged = Vec::from_iter(heads.zip(values.iter().copied()));
    let join = |a: (bool, T), b: (bool, T)| if b.0 { b } else { (a.0, op(a.1, b.1)) };
    crate::support::tree_order(&flagged, None, join).into_iter().map(|(_, prefix)| prefix).collect()
}

/// The exclusive scan that goes with it.
pub fn exclude_runs<T: Copy>(
    prefixes: &[T],
    runs: &[usize],
    init: T,
    op: impl Fn(T, T) -> T,
) -> Vec<T> {
    let ranks = runs.iter().flat_map(|&len| 0..len).enumerate();
    ranks.map(|(at, rank)| if rank == 0 { init } else { op(init, prefixes[at - 1]) }).collect()
}

/// Where each run starts, and then where the last ends.
pub fn offsets_of(runs: &[usize]) -> Vec<usize> {
    std::iter::once(0).chain(crate::support::running(runs, None, |a, b| a + b)).collect()
}

/// Pairs of sorted sequences: mingled, one far longer, one empty, one wholly first, and all tied.
pub fn sorted_pairs<K: Kind>() -> impl Iterator<Item = [Vec<K::Item>; 2]> {
    let longest = *K::sort_lengths().last().expect("there are lengths");
    let side = |len: usize, keys: std::ops::Range<u64>, salt: u64| {
        let item = |at| K::item((keys.start + mix(at) % (keys.end - keys.start)) as u8, mix(!at));
        sorted::<K>(&Vec::from_iter((salt << 32..(salt << 32) + len as u64).map(item)))
    };
    [0, 1, 100, longest / 2].into_iter().flat_map(move |len| {
        let shapes = [
            (len + 1, 0..200, 50..256),
            (len / 50, 0..256, 0..256),
            (0, 0..9, 0..9),
            (len, 9..20, 0..9),
            (len / 3, 7..8, 7..8),
        ];
        shapes.into_iter().enumerate().map(move |(number, (other_len, keys, other_keys))| {
            let mut pair = [side(len, keys, 1), side(other_len, other_keys, 2)];
            pair.rotate_left((number + len) % 2);
            pair
        })
    })
}
