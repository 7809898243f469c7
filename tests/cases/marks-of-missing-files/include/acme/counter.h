#pragma once
#include <acme/atomics.h>
