#pragma once
// status: backend
#include "runtime.h"
