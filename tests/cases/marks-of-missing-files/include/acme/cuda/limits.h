#pragma once
// status: backend
#include <acme/cuda/built.h>
