//! Adaptors, and the methods that use an iterator up.

use impel_core::Result;
use impel_core::prelude::*;

use super::{check, digits, float, note};

cases![positions, stages, totals, searches, over_a_captured_vector];

fn positions<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> u64 {
        let (bytes, mut trail) = (digits(seed), 0);
        let [a, b, c] = [0, 1, 2].map(|at| usize::from(bytes[at]));
        for (index, byte) in bytes.iter().enumerate().skip(3 * a).take(3 * b).rev().skip(c) {
            note(&mut trail, index as u64 + u64::from(*byte));
        }
        for number in (250..=255u8).skip(100 * (a / 3) + b).step_by(2).take(usize::MAX >> (21 * c))
        {
            note(&mut trail, number.into());
        }
        for window in bytes[..2 * a].windows(b + 1).rev() {
            note(&mut trail, window.len() as u64 + u64::from(window[b]));
        }
        for (chunk, exact) in bytes[a..].chunks(b + 1).rev().zip(bytes.chunks_exact(c + 1).rev()) {
            note(&mut trail, (chunk.len() + exact.len()) as u64 + u64::from(chunk[0] * exact[c]));
        }
        trail + bytes[..a].chunks(usize::MAX).count() as u64
    }
    agree!(exec, run)
}

fn stages<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> (u64, u64, [u8; 8]) {
        let (mut bytes, mut calls, mut trail) = (digits(seed), 0, 0);
        let [a, b, c] = [0, 1, 2].map(|at| usize::from(bytes[at]));
        let mut counted = |number: u64| {
            note(&mut calls, number);
            number * 3
        };
        'items: for (index, number) in (0..20)
            .map(&mut counted)
            .filter(|it| it % 2 == 0)
            .skip(a)
            .step_by(b + 1)
            .take(c)
            .enumerate()
        {
            for byte in bytes.iter().filter(|&&byte| byte > 0).copied().map(u64::from).rev() {
                if byte == number {
                    continue 'items;
                }
                note(&mut trail, byte + index as u64);
            }
        }
        for byte in bytes.iter_mut().filter(|byte| **byte % 2 == 1).take(2) {
            *byte += 10;
        }
        (calls, trail, bytes)
    }
    agree!(exec, run)
}

fn totals<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(seed: u64) -> ([u32; 4], u64, usize, (usize, usize), u8) {
        let (bytes, len) = (digits(seed), seed as usize % 9);
        let floats = bytes.map(|digit| float(digit % 3));
        let empty_is_negative: f32 = floats[..len].iter().sum();
        let dot = floats.iter().zip(&bytes).map(|(x, &y)| x * (0.1 + f32::from(y))).sum::<f32>();
        let product = bytes[..len].iter().map(|&byte| u32::from(byte) + 1).product();
        let largest = floats.into_iter().fold(f32::MIN, f32::max) + 1.0;
        let position = |item: Option<(u8, usize)>| item.map_or(99, |(_, index)| index);
        let ends = (
            position(bytes[..len].iter().copied().zip(0..9).min()),
            position(bytes[..len].iter().copied().zip(0..9).max()),
        );
        (
            [empty_is_negative.to_bits(), dot.to_bits(), product, largest.to_bits()],
            (0..10).sum::<u64>() + (1..=seed % 7).product::<u64>(),
            bytes.windows(2).filter(|pair| pair[0] < pair[1]).count(),
            ends,
            bytes.chunks(3).map(|chunk| chunk.iter().sum::<u8>()).max().unwrap(),
        )
    }
    agree!(exec, run)
}

fn searches<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn is_odd(byte: &u8) -> bool {
        byte % 2 == 1
    }
    #[device]
    fn run(seed: u64) -> ([bool; 2], [usize; 2], u8, u64) {
        let (bytes, len, mut calls) = (digits(seed), seed as usize % 9, 0);
        let any = bytes[..len].iter().any(|&byte| {
            note(&mut calls, byte.into());
            byte == 3
        });
        let positions = [
            bytes[..len].iter().position(is_odd),
            bytes.iter().filter(|it| **it > 0).position(|it| *it == 2),
        ];
        let found = bytes[..len].iter().map(|byte| byte * 5).find(|&it| it > 5);
        (
            [any, bytes[..len].iter().all(is_odd)],
            positions.map(|at| at.unwrap_or(99)),
            found.unwrap_or(1),
            calls,
        )
    }
    agree!(exec, run)
}

fn over_a_captured_vector<P: ExecutionPolicy>(exec: &P) -> Result<()> {
    #[device]
    fn run(weights: &[f32], seed: u64) -> (f32, usize, u32) {
        let (start, bar) = (seed as usize % 50, f32::from(seed as u8));
        let sum = weights[start..]
            .iter()
            .filter(|&&weight| weight < bar)
            .map(|weight| weight / 3.0)
            .sum();
        let largest = weights.iter().skip(start).map(|weight| weight.to_bits()).max();
        (sum, weights.iter().position(|&weight| weight > bar).unwrap_or(0), largest.unwrap_or(0))
    }
    let host = Vec::from_iter((0..49u8).map(|index| f32::from(index.wrapping_mul(37))));
    let weights = exec.upload(&host)?;
    check(exec, op!(|seed| run(weights, seed)), |seed| run(&host, seed))
}
