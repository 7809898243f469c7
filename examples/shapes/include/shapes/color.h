#pragma once

namespace shapes {

struct Color {
    std::uint8_t red, green, blue;
};

}  // namespace shapes
