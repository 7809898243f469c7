#pragma once
#include <acme/cuda/stream.h>
