#pragma once
#include <cstddef>
#define ACME_LANES 4
