#pragma once
namespace acme {
inline int wave(int x) {
  return ACME_PICK(  // expect: not-self-contained subject=ACME_PICK help=acme/pick.h
      (fast_sine(x)), fast_cosine(x));
}
}
