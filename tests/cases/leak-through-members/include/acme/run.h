#pragma once
#include <acme/context.h>
inline int stream_of(const acme::Context& context) { return context.stream(); }  // expect: backend-type subject=acme::Context::stream backend=cuda
constexpr auto preferred = acme::Device::gpu;  // expect: backend-type subject=acme::Device::gpu backend=cuda
