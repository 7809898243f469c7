#pragma once
// status: backend reason=cuda_runtime.h
#include <cuda_runtime.h>
namespace acme::cuda {
struct Event { cudaEvent_t handle; };
void synchronize();
}
