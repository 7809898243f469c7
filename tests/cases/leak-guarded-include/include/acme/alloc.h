#pragma once
#if ACME_WITH_CUDA
#include <acme/cuda/pool.h>
#endif
namespace acme {
Pool* pool();  // expect: backend-type subject=acme::Pool backend=cuda help="#if ACME_WITH_CUDA"
}
