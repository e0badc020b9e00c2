//! The `csv_shape` example against the csv crate.

#[expect(dead_code, reason = "its `main` is not called")]
#[path = "../examples/csv_shape.rs"]
mod example;

use impel::prelude::*;
use quickcheck::Gen;

fn check(text: &[u8], delimiter: u8) -> impel::Result<(usize, usize)> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text);
    let has_text =
        |record: &csv::ByteRecord| record.as_slice().iter().any(|byte| !b"\"\r\n".contains(byte));
    let records = reader.into_byte_records().map(Result::unwrap).filter(has_text);
    let expected =
        records.fold((0, 0), |(records, fields), record| (records + 1, fields + record.len()));
    let exec = Auto::new()?;
    let found = example::shape(&exec, (text, &exec.upload(text)?), delimiter)?;
    assert_eq!(
        (found.records, found.fields),
        expected,
        "{}",
        text[..text.len().min(80)].escape_ascii()
    );
    Ok(expected)
}

/// What the program makes of a file, given no options.
fn count(text: &str) -> Result<(usize, usize), String> {
    let text = (text.as_bytes(), &Seq.upload(text.as_bytes()).unwrap());
    let shapes = example::USUAL_DELIMITERS.map(|it| example::shape(&Seq, text, it).unwrap());
    example::choose(shapes.into(), false).map(|shape| (shape.records, shape.fields))
}

#[test]
fn by_hand() -> impel::Result<()> {
    assert_eq!(check(b"", b',')?, (0, 0));
    assert_eq!(check(b"a,b\r\n\r\n\n1,\"x,\n\"\"y\"\"\"\r\n5\" nail,,", b',')?, (3, 7));
    assert_eq!(check(b"a,b;c\n\"never closed;\n", b';')?, (2, 3));
    Ok(())
}

const TABLE: &str = "id,name,price,note\n1,nut,0.5,\n2,bolt,1.25,\"M4, zinc\"\n3,nail,0.1,x\n";

fn saved_with(delimiter: &str) -> String {
    TABLE.replace(',', delimiter)
}

#[test]
fn a_table_counts_alike_however_it_is_saved() {
    let forms = [
        TABLE.into(),
        saved_with("\t"),
        saved_with("|"),
        saved_with(";"),
        saved_with(";").replace('.', ","),
        TABLE.replace('\n', "\r"),
        TABLE.replace('\n', "\r\n,,,\r\n \r\n"),
        TABLE.replace("nut", "nut;washer|pin"),
    ];
    forms.iter().for_each(|form| assert_eq!(count(form), Ok((4, 16)), "{form}"));
    assert_eq!(count("name\nnut\n\"M4, zinc\"\n"), Ok((3, 3)));
}

#[test]
fn what_is_no_table_is_named() {
    for (text, words) in [
        (format!("Parts\n\n{TABLE}"), "line 3 has 4 fields, and line 1 has 1"),
        (format!("sep=;\r\n{}", saved_with(";")), "line 2 has 4 fields, and line 1 has 2"),
        (format!("Parts,,,\n{TABLE}"), "line 1 fills only its first field"),
        (format!("{TABLE}3 rows\n"), "line 5 has 1 fields"),
        (format!("{TABLE}4,\"open,2,\n"), "line 5 is never closed"),
        ("1,5;2,5\n3,5;4,5\n".into(), "both ';' and ',' make a table; name one with --delimiter"),
    ] {
        let error = count(&text).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn random_texts() -> impel::Result<()> {
    for (seed, len) in (0..).zip((0..500).map(|round| round % 25).chain([300_000, 3_000_000])) {
        let mut random = Gen::from_size_and_seed(1, seed);
        let text = Vec::from_iter((0..len).map(|_| *random.choose(b"ab\xff,;\"\"\r\n\n").unwrap()));
        check(&text, if seed % 2 == 0 { b',' } else { b';' })?;
    }
    Ok(())
}
