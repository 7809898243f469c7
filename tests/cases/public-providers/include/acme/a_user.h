#pragma once
#include <acme/detail/belt.h>
