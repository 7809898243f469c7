#pragma once
#include <acme/gpu/index.h>  // expect: backend-include subject=acme/gpu/index.h backend=cuda
