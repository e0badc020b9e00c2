//! The files of `kernels/`, and the joining of a kernel's into one text.

macro_rules! files {
    ($($name:literal)+) => {
        const FILES: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../kernels/", $name)))),+];
    };
}

files! {
    "language/arithmetic.cuh" "language/atomics.cuh" "language/context.cuh" "language/float_methods.cuh"
    "language/half.cuh" "language/hardware.cuh" "language/integer_methods.cuh" "language/types.cuh"
    "views/runs.cuh" "views/search.cuh" "views/stripes.cuh" "views/views.cuh"
    "warp/lanes.cuh" "warp/tree.cuh"
    "block/counts.cuh" "block/look_back.cuh" "block/merge_path.cuh" "block/merge_rows.cuh"
    "block/node.cuh" "block/order.cuh" "block/ticket.cuh" "block/tile.cuh"
    "block/totals.cuh"
    "elementwise/copy.cu"
    "scan/scan.cu" "scan/scan.cuh"
    "reduce/butterfly.cuh" "reduce/columns.cuh" "reduce/reduce.cu" "reduce/reduce_rows.cu"
    "by_key/reduce_runs.cu"
    "segments/check_offsets.cu" "segments/expand.cu" "segments/fold_segments.cu" "segments/offsets.cuh"
    "segments/reduce_segments.cu"
    "segments/scan_segments.cu"
    "select/select.cu"
    "scatter/apply_tallies.cu" "scatter/chunks.cuh" "scatter/count.cu" "scatter/count_chunks.cu"
    "scatter/exact.cuh" "scatter/fold.cuh" "scatter/join_edges.cu" "scatter/tallies.cuh" "scatter/total_groups.cu"
    "scatter/scatter.cu" "scatter/scatter_reduce.cu"
    "sort/count_digits.cu" "sort/cut_runs.cu" "sort/digits.cuh" "sort/merge_runs.cu"
    "sort/ranking.cuh" "sort/runs.cuh" "sort/sort_prefix.cu"
    "sort/sort_rows.cuh" "sort/sort_segments.cu"
    "sort/sort_tiles.cu" "sort/sweep_digit.cu"
    "merge/cut.cuh" "merge/cut_inputs.cu" "merge/cuts.cuh" "merge/merge.cuh"
    "merge/merge_inputs.cu" "merge/runs.cuh"
    "sets/set_operation.cu"
    "axis/box.cuh" "axis/keep_firsts.cu" "axis/lines.cuh" "axis/reduce_along.cu" "axis/scan_along.cu"
    "axis/sort_lines.cu" "axis/transpose.cu"
}

/// The file with each `#include` replaced by its text, once. A single text is all that the cache needs
/// to tell two kernels apart.
pub fn expand(file: &str, generated: &[(&str, &str)]) -> String {
    fn add(file: &str, files: &mut Vec<(&str, &str)>, text: &mut String) {
        let Some(at) = files.iter().position(|(name, _)| *name == file) else { return };
        for line in files.swap_remove(at).1.lines() {
            match line.strip_prefix("#include ") {
                Some(quoted) => add(quoted.trim_matches('"'), files, text),
                None => text.extend([line, "\n"]),
            }
        }
    }
    let mut text = String::new();
    add(file, &mut [FILES, generated].concat(), &mut text);
    text
}
