#pragma once
namespace acme {
inline int first() { return "text"; }  // expect: compile-error subject=acme::first
inline int fine() { return 1; }
inline void second() { const int fixed = 0; fixed = 1; }  // expect: compile-error subject=acme::second
}
