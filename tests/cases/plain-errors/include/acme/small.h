#pragma once
template <class T> struct Small { static_assert(sizeof(T) == 1, "too large"); };
