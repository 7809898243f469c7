#pragma once

#include <cuda_runtime.h>

namespace acme::cuda {

struct Event {
  cudaEvent_t handle;
};

}  // namespace acme::cuda
