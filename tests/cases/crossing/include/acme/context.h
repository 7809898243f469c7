#pragma once
#include <acme/cuda/CUDAConfig.h>  // expect: backend-include subject=acme/cuda/CUDAConfig.h backend=cuda help="#ifdef USE_CUDA"
