#pragma once
namespace acme {
enum class Device {
  cpu,
#ifdef ACME_CUDA
  gpu,
#endif
};
struct Context {
#ifdef ACME_CUDA
  int stream() const;
#endif
};
}
