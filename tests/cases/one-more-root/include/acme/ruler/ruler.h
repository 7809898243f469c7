#pragma once
#include <base/scale.h>
Scale scale();
