#pragma once
#include <torch/csrc/tensor.h>  // expect: compile-error subject=torch/csrc/tensor.h message=TORCH_STABLE_ONLY
