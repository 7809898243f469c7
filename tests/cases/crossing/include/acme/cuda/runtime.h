#pragma once
// status: backend
#include <cuda_runtime.h>
#include <magma_v2.h>
