#pragma once
#include <acme/core.h>
namespace acme::fft {
Size size();  // expect: not-self-contained subject=Size members=Size,acme::Tensor help=acme/types.h
Tensor fft();
}
