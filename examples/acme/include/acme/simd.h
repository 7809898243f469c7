#pragma once

#include <acme/tensor.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace acme {

__m128 load_lanes(const Tensor& tensor);

}  // namespace acme
