#pragma once
#include <acme/shape.h>
