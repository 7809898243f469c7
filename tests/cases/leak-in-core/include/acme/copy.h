#pragma once
#ifdef USE_CUDA
#include <acme/handle.h>
#endif
#include <acme/cuda/stream.h>  // expect: backend-include subject=acme/cuda/stream.h backend=cuda
