#pragma once
namespace acme {
#if ACME_WITH_CUDA
using Handle = void*;
#else
using Handle = int;
#endif
}
