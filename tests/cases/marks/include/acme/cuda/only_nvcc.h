#pragma once
// status: backend reason="#error"
#ifndef __CUDACC__
#error "compile this with the device compiler"
#endif
