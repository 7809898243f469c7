#pragma once

#include <cstddef>

namespace acme {

struct Tensor {
  float* data;
  std::size_t size;
};

}  // namespace acme
