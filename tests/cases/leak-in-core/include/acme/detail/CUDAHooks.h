#pragma once
// status: backend
#include <acme/core.h>
namespace acme { struct CUDAHooks {}; }
