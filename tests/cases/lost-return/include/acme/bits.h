#pragma once
struct Bits {
  using word = int64_t; // expect: not-self-contained subject=int64_t

  constexpr bool none() const {
    return 0 == value;
  }

  word value{0};
};
