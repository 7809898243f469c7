#pragma once
#include <acme/cuda/count.h>
#include <acme/cuda/stream.h>  // expect: backend-include subject=acme/cuda/stream.h backend=cuda declared=acme/cuda/runtime.h:3 affected=acme/all.h,acme/copy.h
#include "cuda/graph.h"  // expect: backend-include subject=cuda/graph.h backend=cuda affected=acme/all.h,acme/copy.h
namespace acme {
void copy(cuda::Stream stream, cudaEvent_t done);
}
