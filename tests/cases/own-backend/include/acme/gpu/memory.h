#pragma once
// status: backend
#include <cuda.h>
