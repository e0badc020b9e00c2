//! The most frequent words of a text. Words are compared byte by byte and never hashed, so the
//! counts are exact.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use impel::prelude::*;

/// Counts the words of a text: what lies between ASCII white space, with its case and punctuation.
#[derive(Parser)]
struct Options {
    /// A file in UTF-8; without one, the Apache licence
    file: Option<PathBuf>,
    /// How many of the most frequent words to show
    #[arg(long, default_value_t = 10)]
    top: usize,
}

const LICENCE: &str = include_str!("../LICENSE-APACHE");

/// Where a word starts and ends.
type Word = (usize, usize);

#[device]
fn is_in_word(text: &[u8], at: usize) -> bool {
    at < text.len() && !text[at].is_ascii_whitespace()
}

/// The number of words, and up to `top` of them with their counts. Ties go in the order of bytes.
fn count<'a, P: ExecutionPolicy>(
    exec: &P,
    source: &'a str,
    top: usize,
) -> impel::Result<(usize, Vec<(&'a str, usize)>)> {
    let text = exec.upload(source.as_bytes())?;
    let is_edge = op!(|at: usize| is_in_word(&text, at) != (at > 0 && is_in_word(&text, at - 1)));
    let edges = exec.filter(counting(0..text.len() + 1), is_edge)?;
    let mut words = exec.collect(edges.pairs().step_by(2))?;
    exec.sort_by(&mut words, op!(|a, b| text[a.0..a.1] < text[b.0..b.1]))?;

    let (mut distinct, mut counts) = (exec.vector(words.len())?, exec.vector(words.len())?);
    let is_same = op!(|a: Word, b: Word| text[a.0..a.1] == text[b.0..b.1]);
    let len = exec.run_length_encode_by(&words, &mut distinct, &mut counts, is_same)?;

    let mut best = exec.vector::<(Word, usize)>(top.min(len))?;
    exec.top_k_by(zip((&distinct, &counts)).slice(..len), &mut best, op!(|a, b| a.1 < b.1))?;
    let best = best.to_vec()?.into_iter().map(|((start, end), count)| (&source[start..end], count));
    Ok((words.len(), best.collect()))
}

/// Returning the error would print a backtrace too, wherever those are turned on.
fn main() -> ExitCode {
    let outcome = run(Options::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(Options { file, top }: Options) -> Result<()> {
    let text = match file {
        Some(path) => std::fs::read_to_string(&path)
            .with_context(|| format!("cannot read {}", path.display()))?,
        None => LICENCE.into(),
    };
    let exec = Auto::new()?;
    let (total, best) = count(&exec, text.trim_start_matches('\u{feff}'), top)?;
    println!("{total} words, on {}", exec.name());
    best.into_iter().for_each(|(word, count)| println!("{count:>9} {word}"));
    Ok(())
}

#[test]
fn agrees_with_a_map() -> Result<()> {
    let long = LICENCE.repeat(20);
    for text in ["", " \r\n", "a", "ab a\tgröße abc\r\nab  größe", &long] {
        let mut counts = std::collections::BTreeMap::new();
        text.split_ascii_whitespace().for_each(|word| *counts.entry(word).or_insert(0) += 1);
        let (total, mut expected) = (counts.values().sum(), Vec::from_iter(counts));
        expected.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        assert_eq!(count(&Auto::new()?, text, usize::MAX)?, (total, expected));
    }
    run(Options { file: None, top: 3 })
}
