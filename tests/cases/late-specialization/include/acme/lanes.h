#pragma once
template <class T> struct Lanes { T first; };
inline int early() { return sizeof(Lanes<float>); }

template <> struct Lanes<float> { operator double() const; }; // expect: compile-error subject=Lanes message="after instantiation"

// All this is sound, once the specialization comes first.
inline Lanes<float>::operator double() const { return 0; }
using Wide = Lanes<float>;
double twice(double);
inline double doubled(Wide wide) { return twice(wide); }
