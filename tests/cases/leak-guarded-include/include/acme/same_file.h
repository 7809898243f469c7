#pragma once
namespace acme {
#if defined(ACME_WITH_ROCM) || __has_include(<hip/hip_runtime.h>)
struct Queue {};
#endif
Queue* queue();  // expect: backend-type subject=acme::Queue backend=rocm
}
