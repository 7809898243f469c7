#pragma once

#include <acme/tensor.h>
#ifdef ACME_WITH_CUDA
#include <acme/cuda/event.h>
#endif

namespace acme {

struct TraceEntry {
  Tensor input;
  acme::cuda::Event* started;
};

}  // namespace acme
