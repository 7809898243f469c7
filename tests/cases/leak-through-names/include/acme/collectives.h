#pragma once
#ifdef ACME_USE_NCCL
#include <nccl.h>
namespace acme {
class DebugWriter {};
}
#endif
