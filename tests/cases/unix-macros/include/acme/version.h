#pragma once
struct Version {
  int major, minor;
  Version() : major(1), minor{0} {}  // expect: macro-clash subject=major help=major{x}
};
