//! No algorithm can be added without its case of failing allocations.

#[test]
fn every_algorithm_meets_failing_allocations() {
    const ALLOCATE_NOTHING: [&str; 7] =
        ["name", "synchronize", "resource", "with_resource", "free", "get_value", "allocator"];
    let cases = include_str!("../src/out_of_memory.rs");
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../core/src/policy")).unwrap();
    let source =
        String::from_iter(files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    let methods = source
        .lines()
        .map(|line| line.trim_start().trim_start_matches("unsafe "))
        // Macros write some, from a list of the method and its twin.
        .filter_map(|line| line.strip_prefix("fn ").or(line.contains("_by: ").then_some(line)))
        .filter_map(|rest| rest.split(['<', '(', ',', ' ']).next())
        .filter(|method| !method.starts_with('$'))
        // A method runs its twin.
        .map(|method| method.trim_end_matches("_by"));
    let (covered, others): (Vec<_>, Vec<_>) =
        methods.partition(|method| cases.contains(&format!("\n    {method}(")));
    assert!(covered.contains(&"inclusive_scan") && covered.contains(&"set_union"));
    assert_eq!(Vec::from_iter(others.iter().filter(|it| !ALLOCATE_NOTHING.contains(it))), [&""; 0]);
}
