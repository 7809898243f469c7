#pragma once

namespace acme::io {

Tensor read(const char* path);

}  // namespace acme::io
