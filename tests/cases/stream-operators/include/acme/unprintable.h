#pragma once
#include <ostream>
struct Opaque {};
inline void show(std::ostream& out) { out << Opaque{}; }  // expect: compile-error subject=show
