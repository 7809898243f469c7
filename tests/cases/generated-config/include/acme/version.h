#pragma once
#include "acme/settings.h"  // expect: unshipped-include subject=acme/settings.h message=settings.h.cmake.in help=-I
#include <build_info.h>  // expect: unshipped-include subject=build_info.h message=build_info.h.in
