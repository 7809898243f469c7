#pragma once
#include "base/unit.h"  // expect: unshipped-include subject=base/unit.h members=base/scale.h,base/unit.h affected=acme/base/scale.h,acme/ruler/ruler.h message="`acme/`"
struct Scale { Unit unit; };
