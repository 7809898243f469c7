#pragma once
// status: backend
__global__ void fill(float* out) { out[threadIdx.x] = 0; }
