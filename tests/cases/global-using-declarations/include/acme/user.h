#pragma once
#include <acme/grid.h>
