#pragma once
#include <hip/hip_runtime.h>  // expect: backend-include subject=hip/hip_runtime.h backend=rocm
