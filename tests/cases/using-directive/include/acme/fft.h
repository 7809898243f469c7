#pragma once
#include <acme/core.h>
namespace acme::fft {
Size size();  // expect: not-self-contained subject=Size help=acme/types.h
Tensor fft();  // expect: not-self-contained subject=acme::Tensor help=acme/types.h
}
