//! The `csv_shape` example against the csv crate.

#[expect(dead_code, reason = "its `main` is not called")]
#[path = "../examples/csv_shape.rs"]
mod example;

use impel::prelude::*;
use quickcheck::Gen;

fn check(text: &[u8], delimiter: u8) -> impel::Result<(u64, u64)> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text);
    let expected = reader.into_byte_records().fold((0, 0), |(records, fields), record| {
        (records + 1, fields + record.unwrap().len() as u64)
    });
    let exec = Auto::new()?;
    let found =
        example::shape(&exec, &exec.upload(example::without_byte_order_mark(text))?, delimiter)?;
    assert_eq!(found, expected, "{}", text[..text.len().min(80)].escape_ascii());
    Ok(found)
}

#[test]
fn by_hand() -> impel::Result<()> {
    assert_eq!(check(b"", b',')?, (0, 0));
    assert_eq!(check(b"a,b\r\n\r\n\n1,\"x,\n\"\"y\"\"\"\r\n5\" nail,,", b',')?, (3, 7));
    assert_eq!(check(b"a,b;c\n\"never closed;\n", b';')?, (2, 3));
    assert_eq!(check("\u{feff}\"a,b\",c".as_bytes(), b',')?, (1, 2));
    Ok(())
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
