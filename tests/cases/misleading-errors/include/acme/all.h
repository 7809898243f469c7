#pragma once
#include <acme/types.h>
