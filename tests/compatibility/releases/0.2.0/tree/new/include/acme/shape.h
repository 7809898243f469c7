#pragma once
namespace acme {
struct Shape {
  std::vector<int> sizes;
  std::unique_ptr<int> owner;
  std::shared_ptr<int> base;
};
}
