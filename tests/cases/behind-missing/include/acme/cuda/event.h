#pragma once
// status: backend
#include <cuda_runtime.h>
namespace acme::cuda { struct Event {}; }
