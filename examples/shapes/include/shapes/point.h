#pragma once

#include <shapes/detail/real.h>

namespace shapes {

struct Point {
    detail::Real x;
    detail::Real y;
};

}  // namespace shapes
