#pragma once
#include <cstddef>
namespace acme {
struct List {
  std::vector<int> items;  // expect: not-self-contained subject=std::vector help="<vector>`, `#include <stdexcept>"
  std::size_t size() const { return items.size(); }
  std::vector<int> copy() const { return items; }
};
struct Failure : std::runtime_error {};
}
