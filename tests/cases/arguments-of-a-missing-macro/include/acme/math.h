#pragma once
namespace acme {
inline int same(int x) { return ACME_PICK(x, x); }  // expect: not-self-contained subject=ACME_PICK members=ACME_PICK,acme::fast_cosine
inline int sine(int x) {
  return ACME_PICK(
      fast_sine(x), x);
}
inline int cosine(int x) { return fast_cosine(x); }
}
