#pragma once
#include <acme/detail/gear.h>
#include <acme/detail/axle.h>
