//! Each row that says what device code can or cannot do names its tests, in a comment.

use std::path::Path;

/// The words of every Rust file under a path.
fn words(path: &Path) -> Vec<String> {
    let Ok(entries) = path.read_dir() else {
        let text = std::fs::read_to_string(path).unwrap();
        return text
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|word| !word.is_empty())
            .map(Into::into)
            .collect();
    };
    entries.flat_map(|entry| words(&entry.unwrap().path())).collect()
}

#[test]
fn each_row_has_tests_that_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let words = ["backend-tests/src", "core/macros/client/tests"]
        .map(|tests| words(&root.join(tests)))
        .concat();
    let exists = |name: &str| {
        words.windows(2).any(|pair| ["fn", "mod", "trait"].contains(&&*pair[0]) && pair[1] == name)
    };

    let page = include_str!("../docs/operators.md");
    let subset =
        &page[page.find("## The subset").unwrap()..page.find("## Transcendental").unwrap()];
    let tables = subset.split("\n\n").filter(|block| block.starts_with('|'));
    let rows = Vec::from_iter(tables.flat_map(|table| table.lines().skip(2)));
    assert!(rows.len() > 50);
    for row in rows {
        let tests =
            row.split_once("<!--").and_then(|(_, rest)| rest.split_once("-->")).expect(row).0;
        assert!(!tests.trim().is_empty() && tests.split_whitespace().all(exists), "{row}");
    }
}
