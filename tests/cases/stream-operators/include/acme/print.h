#pragma once
#include <iosfwd>
inline void print(std::ostream& out) { out << "text" << 1; }  // expect: not-self-contained subject=std::ostream help="<ostream>"
