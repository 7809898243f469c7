#pragma once
// status: backend
#include <acme/cuda/runtime.h>
namespace acme::cuda { struct Stream { cudaStream_t handle; }; }
