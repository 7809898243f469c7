#pragma once
#include <cstddef>
namespace acme { struct Grid {}; struct Cell {}; namespace v2 { using acme::Grid; } }
using std::size_t;
using acme::Grid;  // expect: using-namespace subject=acme::Grid members=acme::Cell,acme::Grid
using ::acme::Cell;
inline void local() { using acme::Cell; }
