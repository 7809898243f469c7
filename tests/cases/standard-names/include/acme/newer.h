#pragma once
#include <cstddef>
void fill(std::span<int> out);  // expect: compile-error subject=std::span message="C++20"
