// Names the keys under which each rank on the toy device records its collectives.
#include <toy/device.h>

#include <string>

#include <torch/csrc/distributed/c10d/TraceUtils.h>

#ifdef TOY_WITH_CUDA
#include <c10/cuda/CUDAStream.h>
#endif

namespace toy {

std::string start_key(int rank) {
  return c10d::getTraceStartKey(device(0).str(), rank);
}

}  // namespace toy
