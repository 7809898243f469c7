#pragma once
// Only CUDA code includes this, so whoever includes that code is at fault too.
namespace acme {
cudaStream_t handle();  // expect: backend-type subject=cudaStream_t backend=cuda
}
