#pragma once
// status: backend reason=OpenCL
#include <CL/cl.h>
