#pragma once
#ifdef __x86_64__
#include <mmintrin.h>
#endif
