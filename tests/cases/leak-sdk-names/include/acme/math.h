#pragma once
inline __host__ __device__ int twice(int x) { return 2 * x; }  // expect: backend-type subject=__host__ backend=cuda
