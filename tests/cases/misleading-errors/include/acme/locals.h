#pragma once
namespace acme {
inline int place() {
  Index device = 0, spare = 1;  // expect: not-self-contained subject=acme::Index members=acme::Index,acme::total
  return device + 2 * total();
}
}
