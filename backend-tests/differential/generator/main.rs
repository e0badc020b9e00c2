//! Writes `IMPEL_PROGRAMS` random device functions, numbered from `IMPEL_SEED`. Its number alone decides each one.

mod grammar;
mod writer;

use std::{env, fs, path::Path};

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name)
        .map_or(default, |it| it.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

fn main() {
    let (first, count) = (setting("IMPEL_SEED", 0), setting("IMPEL_PROGRAMS", 16));
    let (rules, more) = (include_str!("grammar.txt"), include_str!("large.txt"));
    let small = grammar::parse(&format!("$Large = Tuple\n{rules}"));
    let large = grammar::parse(&format!("$Large = Tuple Long Roomy Wide\n{rules}{more}"));
    let (mut source, mut list) = (String::new(), String::new());
    for number in (0..count).map(|index| first.wrapping_add(index)) {
        // Lavapipe takes minutes over a deep program with large values.
        let (grammar, depth) = if number % 4 == 3 { (&large, 5) } else { (&small, 7) };
        let body = writer::program(grammar, number, depth).replace("; ", ";\n");
        source += &format!(
            "#[device]\nfn program_{number}<G: Float + Sample>(seed: u64) -> u64 {{\n{body}\n}}\n\n"
        );
        list +=
            &format!("program_{number}::<{}>, ", ["f32", "f64"][number.count_ones() as usize % 2]);
    }
    source += &format!("programs![{list}];\n");
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("programs.rs"), source).unwrap();
}
