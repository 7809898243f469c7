#pragma once
namespace acme {
inline int place() {
  Index device = 0, spare = 1;  // expect: not-self-contained subject=acme::Index
  return device + 2 * total();  // expect: not-self-contained subject=acme::total
}
}
