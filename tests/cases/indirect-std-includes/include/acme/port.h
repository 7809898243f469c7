#pragma once
#include <iostream>
#include <vector>
constexpr uint16_t port = 80;  // expect: indirect-std-include subject=cstdint affected=acme/port.h message="`uint16_t`, `uint32_t`"
constexpr uint32_t host = 1;
inline void show(std::ostream& out, std::vector<int> v) { out << std::move(v).size() << std::endl; }
