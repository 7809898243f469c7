#pragma once

namespace shapes::detail {

using Real = double;

}  // namespace shapes::detail
