#pragma once
// status: backend
#include <cuda_runtime.h>
