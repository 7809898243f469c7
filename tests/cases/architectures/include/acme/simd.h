#pragma once
#include <xmmintrin.h>  // expect: backend-include [aarch64] subject=xmmintrin.h backend=x86 help=__x86_64__
inline __m128 zero() { return _mm_setzero_ps(); }
