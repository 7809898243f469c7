#pragma once
// Holds a Node, or any other counted object.
template <class T> struct Ptr {
  ~Ptr() { reset(); }
  void reset() {
    target->release();
    // clang gives this second error no backtrace.
    target->release();
  }
  T* target;
};
