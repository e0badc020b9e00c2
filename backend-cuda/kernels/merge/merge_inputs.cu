// The second step of a merge.

#include "merge/runs.cuh"
#include "merge/merge.cuh"
