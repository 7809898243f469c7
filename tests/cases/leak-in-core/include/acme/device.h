#pragma once
#include <acme/detail/CUDAHooks.h>
