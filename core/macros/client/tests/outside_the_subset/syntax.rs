use impel::prelude::*;

#[device]
fn closure(x: u32) -> u32 {
    let twice = |x| x * 2;
    twice(x)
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
fn first(items: &[u32]) -> &u32 {
    &items[0]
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
