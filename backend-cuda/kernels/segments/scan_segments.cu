// A scan of each segment between offsets.

#include "segments/offsets.cuh"
#include "scan/scan.cuh"
