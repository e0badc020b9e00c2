//! Counts the records and fields of a CSV file, in parallel.
//!
//! Whether a comma or a newline counts depends on every quote before it, so parsing looks serial.
//! But each byte is a map from parser state to parser state, and composing maps is associative.
//! One scan therefore finds the state before every byte.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use clap::Parser;
use impel::prelude::*;

/// Counts the records (header included, empty rows skipped) and fields of a CSV file.
#[derive(Parser)]
struct Options {
    /// The file; without one, 64 MB of records are made up
    file: Option<PathBuf>,
    /// The separator of fields: one ASCII character, or \t for a tab. Without it, the one of
    /// comma, semicolon, tab and | that makes a table
    #[arg(long, value_parser = parse_delimiter)]
    delimiter: Option<u8>,
    /// Count the records even if they make no table
    #[arg(long)]
    ragged: bool,
}

/// Of those that tie, the last is taken.
pub const USUAL_DELIMITERS: [u8; 4] = *b"|\t;,";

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

/// What a stretch of one record holds.
#[derive(Clone, Copy, Element)]
struct Row {
    delimiters: u32,
    has_text: bool,
    has_text_after_a_delimiter: bool,
}

#[device]
fn join(a: Row, b: Row) -> Row {
    let crosses = a.delimiters > 0 && b.has_text;
    Row {
        delimiters: a.delimiters + b.delimiters,
        has_text: a.has_text | b.has_text,
        has_text_after_a_delimiter: a.has_text_after_a_delimiter
            | b.has_text_after_a_delimiter
            | crosses,
    }
}

/// What a text holds when it is split at one delimiter.
#[derive(Debug)]
pub struct Shape {
    delimiter: u8,
    /// Those that hold any text.
    pub records: usize,
    /// In all of those.
    pub fields: usize,
    /// Why the records make no table.
    flaw: Option<String>,
}

/// `text` is the device's copy of `bytes`.
pub fn shape<P: ExecutionPolicy>(
    exec: &P,
    (bytes, text): (&[u8], &Vector<u8, P::System>),
    delimiter: u8,
) -> impel::Result<Shape> {
    let mut states = exec.vector::<u8>(text.len())?;
    exec.exclusive_scan(
        text.map(op!(|byte| step_of(byte, delimiter))),
        states.map_output(op!(|so_far| apply(so_far, BETWEEN_RECORDS))),
        step(BETWEEN_RECORDS, MAY_QUOTE, UNQUOTED, QUOTED),
        op!(compose),
    )?;

    // Each record is a segment, from its first byte to the next one's.
    let starts_record =
        op!(|at: usize| states[at] == BETWEEN_RECORDS && !matches!(text[at], b'\n' | b'\r'));
    let starts = exec.filter(counting(0..text.len()), starts_record)?;
    let pieces = zip((text, &states)).map(op!(|(byte, state)| {
        let is_delimiter = byte == delimiter && state != QUOTED;
        let has_text = !is_delimiter && byte > b' ' && byte != b'"';
        Row { delimiters: is_delimiter as u32, has_text, has_text_after_a_delimiter: false }
    }));
    let (mut rows, offsets) = (exec.vector(starts.len())?, starts.chain(constant(text.len(), 1)));
    let nothing = Row { delimiters: 0, has_text: false, has_text_after_a_delimiter: false };
    exec.segmented_reduce(pieces, offsets, &mut rows, nothing, op!(join))?;

    let widths = rows.map(op!(|row| row.has_text as usize * (row.delimiters as usize + 1)));
    let counts = widths.map(op!(|width| (width.min(1), width)));
    let (records, fields) = exec.reduce(counts, (0, 0), op!(|a, b| (a.0 + b.0, a.1 + b.1)))?;

    let mut flaw = None;
    if let Some(first) = exec.find_if(widths, op!(|width| width > 0))? {
        let line = |row| starts.get(row).map(|start| line_at(bytes, start));
        let (header, last) = (rows.get(first)?, text.len() - 1);
        let width = header.delimiters as usize + 1;
        if apply(step_of(bytes[last], delimiter), states.get(last)?) == QUOTED {
            flaw = Some(format!(
                "a quote in the record at line {} is never closed",
                line(rows.len() - 1)?
            ));
        } else if let Some(odd) = exec.find_if(widths, op!(|other| other > 0 && other != width))? {
            flaw = Some(format!(
                "the records differ in width: line {} has {} fields, and line {} has {width}",
                line(odd)?,
                rows.get(odd)?.delimiters + 1,
                line(first)?
            ));
        } else if width > 1 && records > 1 && !header.has_text_after_a_delimiter {
            flaw =
                Some(format!("line {} fills only its first field, as a title does", line(first)?));
        }
    }
    Ok(Shape { delimiter, records, fields, flaw })
}

fn line_at(bytes: &[u8], start: usize) -> usize {
    let ends_line = |pair: &&[u8]| pair[0] == b'\n' || pair[0] == b'\r' && pair[1] != b'\n';
    1 + bytes[..=start].windows(2).filter(ends_line).count()
}

/// The one shape that is a table, of those that each possible delimiter gives.
pub fn choose(mut shapes: Vec<Shape>, ragged: bool) -> Result<Shape, String> {
    let name = |shape: &Shape| format!("{:?}", char::from(shape.delimiter));
    if shapes.iter().any(|shape| shape.fields > shape.records) {
        shapes.retain(|shape| shape.fields > shape.records);
        let mut tables = shapes.iter().filter(|shape| shape.flaw.is_none()).map(name);
        if let (Some(one), Some(other)) = (tables.next(), tables.next()) {
            return Err(format!("both {one} and {other} make a table; name one with --delimiter"));
        }
    }
    let best = shapes.into_iter().max_by_key(|shape| (shape.flaw.is_none(), shape.fields));
    match best.expect("there is a delimiter") {
        ref shape @ Shape { flaw: Some(ref flaw), .. } if !ragged => Err(format!(
            "split at {}, {flaw}; remove what is no part of the table, name another separator \
             with --delimiter, or count every record with --ragged",
            name(shape)
        )),
        shape => Ok(shape),
    }
}

/// Returning the error would print a backtrace too, wherever those are turned on.
fn main() -> ExitCode {
    let outcome = run(Options::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(Options { file, delimiter, ragged }: Options) -> anyhow::Result<()> {
    let bytes = match file {
        Some(file) => {
            std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?
        }
        None => made_up(delimiter.unwrap_or(b',')),
    };
    let exec = Auto::new()?;
    match exec.why_not_gpu() {
        Some(reason) => println!("backend: {} ({reason})", exec.name()),
        None => println!("backend: {}", exec.name()),
    }
    let (decoded, ..) = encoding_rs::UTF_8.decode(&bytes);
    let text = (decoded.as_bytes(), &exec.upload(decoded.as_bytes())?);

    let candidates = delimiter.as_ref().map_or(&USUAL_DELIMITERS[..], std::slice::from_ref);
    let shapes = candidates.iter().map(|&delimiter| shape(&exec, text, delimiter));
    let Shape { delimiter, records, fields, .. } =
        choose(shapes.collect::<Result<_, _>>()?, ragged).map_err(anyhow::Error::msg)?;
    println!("delimiter: {:?}\nrecords: {records}\nfields: {fields}", char::from(delimiter));

    // The first run compiles the GPU's kernels, so a later one is timed.
    let start = Instant::now();
    shape(&exec, text, delimiter)?;
    let seconds = start.elapsed().as_secs_f64();
    println!(
        "speed: {:.2} GB/s ({} bytes in {:.3} ms, once uploaded)",
        decoded.len() as f64 / seconds / 1e9,
        decoded.len(),
        seconds * 1e3
    );
    Ok(())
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
