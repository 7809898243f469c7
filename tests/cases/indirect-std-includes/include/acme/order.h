#pragma once
#include <map>
inline int larger(int a, int b) { return std::max(a, b); }  // expect: indirect-std-include subject=algorithm affected=acme/order.h,acme/taken.h
