#pragma once
#define ACME_API __attribute__((visibility("default")))
namespace acme {
ACME_API int version();
class ACME_API Pool {
 public:
  int size() const;
  void clear();
};
}
