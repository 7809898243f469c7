#pragma once
#include <cuda_runtime.h>  // expect: backend-include subject=cuda_runtime.h backend=cuda
