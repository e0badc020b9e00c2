// The first step of a merge sort's pass.

#include "sort/runs.cuh"
#include "merge/cut.cuh"
