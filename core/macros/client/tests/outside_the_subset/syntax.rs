use impel::prelude::*;

#[device]
fn stored_closure(x: u32) -> u32 {
    let twice = |x: u32| x * 2;
    let both = (twice, x);
    both.1
}

#[device]
fn chosen_closure(x: u32) -> u32 {
    let change = if x > 1 { |x| x * 2 } else { |x| x + 2 };
    change(x)
}

#[device]
fn moved_variable(mut x: u32) -> u32 {
    let mut next = move || {
        x += 1;
        x
    };
    next() + next()
}

#[derive(Clone, Copy, Element)]
struct Count(u32);

#[device]
impl Count {
    fn moved_self(mut self) -> u32 {
        let old = move || self.0;
        self.0 += 1;
        old() + self.0
    }
}

#[device]
fn late_zip(items: &[u32]) -> usize {
    items.iter().filter(|x| **x > 1).zip(items).count()
}

#[device]
fn late_window(items: &[u32]) -> u32 {
    items.iter().map(|x| 100 / x).skip(5).take(3).sum()
}

#[device]
fn other_adaptor(items: &[u32]) -> u32 {
    items.iter().take_while(|x| **x > 1).sum()
}

#[device]
fn printing(x: u32) -> u32 {
    println!("{x}");
    x
}

#[device]
fn recursive(x: u32) -> u32 {
    if x == 0 { 1 } else { x * recursive(x - 1) }
}

#[device]
fn conditional(mut x: u32) -> u32 {
    #[cfg(unix)]
    {
        x += 1;
    }
    x
}

#[device]
fn retried(pair: Option<(u32, u32)>) -> u32 {
    match pair {
        Some((x, _) | (_, x)) if x > 5 => x,
        _ => 0,
    }
}

#[allow(non_upper_case_globals)]
const limit: u32 = 5;

#[device]
fn lower_case(x: u32) -> u32 {
    x.min(limit)
}

fn main() {}
