// The second step of a merge sort's pass.

#include "sort/runs.cuh"
#include "merge/merge.cuh"
