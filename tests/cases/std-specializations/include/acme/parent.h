#pragma once
#include <acme/half.h>
#include <acme/traits.inc>
