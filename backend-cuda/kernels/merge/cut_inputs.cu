// The first step of a merge or a set operation.

#include "merge/runs.cuh"
#include "merge/cut.cuh"
