//! `SELECT shop, COUNT(*), SUM(cents), MAX(cents) FROM sales GROUP BY shop`, on a table of columns.

use impel::Result;
use impel::prelude::*;
use impel::random::Philox;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Summary {
    count: u64,
    sum: u64,
    most: u32,
}

#[device]
impl Summary {
    fn of(cents: u32) -> Self {
        Self { count: 1, sum: cents.into(), most: cents }
    }

    fn with(self, other: Self) -> Self {
        let most = self.most.max(other.most);
        Self { count: self.count + other.count, sum: self.sum + other.sum, most }
    }
}

/// A row for each shop, in order.
fn group_by<P: ExecutionPolicy>(
    exec: &P,
    shops: &[u16],
    cents: &[u32],
) -> Result<Vec<(u16, Summary)>> {
    let (mut shops, mut cents) = (exec.upload(shops)?, exec.upload(cents)?);
    exec.sort_by_key(&mut shops, &mut cents)?;
    let groups = exec.unique_copy(&shops, discard())?;
    let (mut keys, mut summaries) = (exec.vector(groups)?, exec.vector(groups)?);
    let sales = cents.map(op!(Summary::of));
    exec.reduce_by_key(&shops, sales, &mut keys, &mut summaries, op!(Summary::with))?;
    Ok(keys.to_vec()?.into_iter().zip(summaries.to_vec()?).collect())
}

fn sales(len: usize, shops: u32) -> (Vec<u16>, Vec<u32>) {
    let mut random = Philox::new(1, 0);
    (0..len).map(|_| (100 + random.range_u32(0..shops) as u16, random.range_u32(1..50_000))).unzip()
}

fn main() -> Result<()> {
    let (exec, (shops, cents)) = (Auto::new()?, sales(1_000_000, 5));
    println!("on {}:", exec.name());
    for (shop, summary) in group_by(&exec, &shops, &cents)? {
        println!("shop {shop}: {summary:?}");
    }
    Ok(())
}

#[test]
fn agrees_with_a_map() -> Result<()> {
    let exec = Auto::new()?;
    for (shops, cents) in [sales(0, 1), sales(40_000, 1), sales(40_000, 9000)] {
        let mut expected = std::collections::BTreeMap::new();
        for (&shop, &cents) in shops.iter().zip(&cents) {
            let row = expected.entry(shop).or_insert(Summary { count: 0, sum: 0, most: 0 });
            (row.count, row.sum, row.most) =
                (row.count + 1, row.sum + u64::from(cents), row.most.max(cents));
        }
        let found = group_by(&exec, &shops, &cents)?;
        assert_eq!(found, Vec::from_iter(expected));
    }
    main()
}
