#pragma once
#include <acme/xpu/queue.h>  // expect: backend-include subject=acme/xpu/queue.h backend=xpu
