#pragma once
#include <cstddef>
std::vektor<int> values();  // expect: compile-error subject=std::vektor
