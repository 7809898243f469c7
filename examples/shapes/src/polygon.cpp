#include <cmath>
#include <cstddef>
#include <cstdint>

#include <shapes/color.h>
#include <shapes/polygon.h>

namespace shapes {

double area(const std::vector<Point>& corners) {
    double twice = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Point& next = corners[(i + 1) % corners.size()];
        twice += corners[i].x * next.y - next.x * corners[i].y;
    }
    return std::abs(twice) / 2;
}

}  // namespace shapes
