#pragma once

#include <c10/core/Device.h>

namespace toy {

inline c10::Device device(c10::DeviceIndex index) {
  return {c10::DeviceType::PrivateUse1, index};
}

}  // namespace toy
