#pragma once
#include <acme/detail/buffer.h>
