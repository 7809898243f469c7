#pragma once

#include <vector>

#include <shapes/point.h>

namespace shapes {

double area(const std::vector<Point>& corners);

}  // namespace shapes
