#pragma once
#include <Activity.h>  // expect: unshipped-include subject=Activity.h help="<acme/profiler/Activity.h>"
