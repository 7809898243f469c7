#pragma once
// status: backend [aarch64]
#include <mmintrin.h>
