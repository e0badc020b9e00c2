//! Counts the records and fields of a CSV file, in parallel.
//!
//! Whether a comma or a newline counts depends on every quote before it, so parsing looks serial.
//! But each byte is a map from parser state to parser state, and composing maps is associative.
//! One scan therefore finds the state before every byte.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use impel::prelude::*;

/// Counts the records (header included, blank lines skipped) and fields of a CSV file.
#[derive(Parser)]
struct Options {
    /// The file; without one, 64 MB of records are made up
    file: Option<PathBuf>,
    /// The separator of fields: one ASCII character, or \t for a tab
    #[arg(long, default_value = ",", value_parser = parse_delimiter)]
    delimiter: u8,
}

const BETWEEN_RECORDS: u8 = 0;
/// At the start of a field or just after a closing quote. A quote here opens quoted text.
const MAY_QUOTE: u8 = 1;
const UNQUOTED: u8 = 2;
const QUOTED: u8 = 3;

/// The state that each of the four states leads to, in two bits each.
#[derive(Clone, Copy, Element)]
struct Step(u8);

#[device]
fn step(between_records: u8, may_quote: u8, unquoted: u8, quoted: u8) -> Step {
    Step(between_records | may_quote << 2 | unquoted << 4 | quoted << 6)
}

#[device]
fn apply(step: Step, state: u8) -> u8 {
    step.0 >> (2 * state) & 3
}

#[device]
fn compose(first: Step, second: Step) -> Step {
    step(
        apply(second, apply(first, BETWEEN_RECORDS)),
        apply(second, apply(first, MAY_QUOTE)),
        apply(second, apply(first, UNQUOTED)),
        apply(second, apply(first, QUOTED)),
    )
}

#[device]
fn step_of(byte: u8, delimiter: u8) -> Step {
    match byte {
        b'"' => step(QUOTED, QUOTED, UNQUOTED, MAY_QUOTE),
        b'\n' | b'\r' => step(BETWEEN_RECORDS, BETWEEN_RECORDS, BETWEEN_RECORDS, QUOTED),
        _ if byte == delimiter => step(MAY_QUOTE, MAY_QUOTE, MAY_QUOTE, QUOTED),
        _ => step(UNQUOTED, UNQUOTED, UNQUOTED, QUOTED),
    }
}

/// The number of records, and of fields in all.
pub fn shape<P: ExecutionPolicy>(
    exec: &P,
    text: &Vector<u8, P::System>,
    delimiter: u8,
) -> impel::Result<(u64, u64)> {
    let mut states = exec.vector::<u8>(text.len())?;
    exec.exclusive_scan(
        text.map(op!(|byte| step_of(byte, delimiter))),
        states.map_output(op!(|so_far| apply(so_far, BETWEEN_RECORDS))),
        step(BETWEEN_RECORDS, MAY_QUOTE, UNQUOTED, QUOTED),
        op!(compose),
    )?;

    // A record's first byte starts a field, and so does each delimiter outside quotes.
    let starts = zip((text, &states)).map(op!(|(byte, state)| {
        let record = (state == BETWEEN_RECORDS && byte != b'\n' && byte != b'\r') as u64;
        (record, record + (state != QUOTED && byte == delimiter) as u64)
    }));
    exec.reduce(starts, (0, 0), op!(|a, b| (a.0 + b.0, a.1 + b.1)))
}

fn run(Options { file, delimiter }: Options) -> Result<(), Box<dyn std::error::Error>> {
    let bytes = match file {
        Some(file) => std::fs::read(&file)
            .map_err(|error| format!("cannot read {}: {error}", file.display()))?,
        None => made_up(delimiter),
    };
    let exec = Auto::new()?;
    match exec.why_not_gpu() {
        Some(reason) => println!("backend: {} ({reason})", exec.name()),
        None => println!("backend: {}", exec.name()),
    }
    let text = exec.upload(without_byte_order_mark(&bytes))?;

    // The first run compiles the GPU's kernels, so the second is timed.
    shape(&exec, &text, delimiter)?;
    let start = Instant::now();
    let (records, fields) = shape(&exec, &text, delimiter)?;
    let seconds = start.elapsed().as_secs_f64();

    println!("records: {records}\nfields: {fields}");
    println!(
        "speed: {:.2} GB/s ({} bytes in {:.3} ms, once uploaded)",
        text.len() as f64 / seconds / 1e9,
        text.len(),
        seconds * 1e3
    );
    Ok(())
}

/// Spreadsheets put one before the first field.
pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn made_up(delimiter: u8) -> Vec<u8> {
    let fields = [
        "1729",
        "plain text",
        "\"a comma, and a\nnewline\"",
        "\"a \"\"quoted\"\" word\"",
        "5\" x\r\n",
    ];
    fields.map(str::as_bytes).join(&delimiter).repeat(1_000_000)
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        br"\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("it must be one ASCII character, and not a quote or a line end"),
    }
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
