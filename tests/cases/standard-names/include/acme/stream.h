#pragma once
#include <iosfwd>
struct Log { std::ostringstream text; };  // expect: not-self-contained subject=std::basic_ostringstream help="<sstream>"
