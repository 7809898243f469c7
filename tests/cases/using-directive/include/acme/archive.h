#pragma once
#include <acme/core.h>
namespace acme {
using core::Tensor;
void save(Tensor);
}
