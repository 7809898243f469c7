#pragma once
#ifdef USE_CUDA
#include <acme/cuda/stream.h>
#endif
