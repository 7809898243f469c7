#if !defined(ACME_STABLE_ONLY)
#pragma once
#include <acme/core.h>
#include <acme/detail/CUDAHooks.h>
#endif
