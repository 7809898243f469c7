#pragma once
#if defined(ACME_USE_CUDA)
#define ACME_DEVICES 2
#endif
