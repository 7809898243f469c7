#pragma once
// status: backend reason=Ascend
#include <acl/acl.h>
namespace acme { struct NpuStream {}; }
