#pragma once
#include <acme/core.h>
