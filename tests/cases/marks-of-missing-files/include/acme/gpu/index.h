#pragma once
// status: backend reason=CUDA
#include <cublas_v2.h>
