#pragma once
#include "options/helper.h"  // expect: unshipped-include subject=options/helper.h
