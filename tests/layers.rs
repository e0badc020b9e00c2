//! Imports keep to what docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const CRATES: [&str; 9] = [
    ".",
    "core",
    "core/ir",
    "core/macros",
    "backend-cpu",
    "backend-cuda",
    "backend-mpi",
    "backend-tests",
    "backend-vulkan",
];

fn sources(krate: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(krate).join("src")
}

/// The words and marks of each file under a path, with no comment, and the file's depth.
fn files(path: &Path, depth: usize) -> Vec<(usize, Vec<String>)> {
    fn flatten(tokens: TokenStream) -> Vec<String> {
        let words = |token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                [vec!["{".into()], flatten(group.stream()), vec!["}".into()]].concat()
            }
            TokenTree::Group(group) => [vec!["(".into()], flatten(group.stream())].concat(),
            TokenTree::Punct(mark) if mark.as_char() == ':' => Vec::new(),
            other => vec![other.to_string()],
        };
        tokens.into_iter().flat_map(words).collect()
    }
    let Ok(entries) = path.read_dir() else {
        let words = flatten(std::fs::read_to_string(path).unwrap().parse().unwrap());
        return vec![(depth - usize::from(path.ends_with("mod.rs")), words)];
    };
    entries.flat_map(|entry| files(&entry.unwrap().path(), depth + 1)).collect()
}

/// The first name of each path that the words start with: one, or those of a `{..}` list.
fn first_names(words: &[String]) -> Vec<&str> {
    let (mut names, mut depth) = (vec![&*words[0]], 0);
    for pair in words.windows(2) {
        depth += i32::from(pair[0] == "{") - i32::from(pair[0] == "}");
        match (depth, &*pair[0]) {
            (0, _) => break,
            (1, "{" | ",") => names.push(&pair[1]),
            _ => {}
        }
    }
    names
}

/// For each top-level module, the others that it names, directly or through the root's re-exports.
fn imports(krate: &str) -> BTreeMap<String, BTreeSet<String>> {
    let paths = sources(krate).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut modules = BTreeMap::from_iter(paths.map(|path| (name(&path), files(&path, 1))));
    let root = modules.remove("lib").unwrap().remove(0).1;

    let mut homes = BTreeMap::new();
    for statement in root.split(|word| word == ";") {
        let path = statement.rsplit(|word| word == "use").next().unwrap();
        if path.first().is_some_and(|module| modules.contains_key(module)) {
            let names = path.iter().filter(|word| word.starts_with(char::is_alphabetic));
            homes.extend(names.map(|name| (&**name, &path[0])));
        }
    }
    homes.extend(modules.keys().map(|module| (&**module, module)));

    let named = |(depth, words): &(usize, Vec<String>)| {
        // An exported macro's `$crate` is for the crate that expands it.
        let is_root = |&at: &usize| {
            (words[at] == "crate" || words[at] == "super" && *depth == 1)
                && !["$", "("].contains(&&*words[at - 1])
        };
        let names = (1..words.len()).filter(is_root).flat_map(|at| first_names(&words[at + 1..]));
        Vec::from_iter(names.filter_map(|name| homes.get(name)).map(|&home| home.clone()))
    };
    let others = |(module, files): (&String, &Vec<_>)| {
        (module.clone(), files.iter().flat_map(named).filter(|it| it != module).collect())
    };
    modules.iter().map(others).collect()
}

#[test]
fn no_top_level_modules_import_each_other() {
    assert!(["view", "element"].iter().all(|it| imports("core")["primitive"].contains(*it)));
    for krate in CRATES {
        let mut left = imports(krate);
        while let Some(lowest) =
            left.keys().find(|it| !left[*it].iter().any(|it| left.contains_key(it)))
        {
            left.remove(&lowest.clone());
        }
        assert!(left.is_empty(), "in {krate}, a cycle lies among {left:?}");
    }
}

#[test]
fn the_gpu_backends_use_no_hidden_item() {
    let mut hidden = BTreeSet::new();
    for (_, words) in files(&sources("core"), 0) {
        for at in (0..words.len() - 3).filter(|&at| words[at..at + 3] == ["doc", "(", "hidden"]) {
            let item = words[at..].windows(2).find(|pair| {
                ["fn", "mod", "const", "type", "struct", "trait"].contains(&&*pair[0])
            });
            hidden.insert(item.unwrap()[1].clone());
        }
    }
    assert!(hidden.contains("host") && hidden.contains("first_place"));

    for krate in ["backend-cuda", "backend-vulkan", "backend-tests/interpreter"] {
        for (_, words) in files(&sources(krate), 0) {
            // `Module` has a public `check`.
            let calls =
                words.windows(4).filter(|it| it[0] != "module" && it[1] == "." && it[3] == "(");
            let methods = calls.map(|it| &*it[2]);
            let roots = (0..words.len()).filter(|&at| words[at] == "impel_core");
            let modules = roots.flat_map(|at| first_names(&words[at + 1..]));
            let used = Vec::from_iter(methods.chain(modules).filter(|name| hidden.contains(*name)));
            assert!(used.is_empty(), "{krate} uses {used:?}");
        }
    }
}
