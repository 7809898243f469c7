#pragma once  // status: excluded reason="empty without `ACME_USE_NCCL`"
#ifdef ACME_USE_NCCL
#include <nccl.h>
namespace acme {
class DebugWriter {};
}
#endif
