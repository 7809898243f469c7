#pragma once
namespace acme {
inline void wait() { throw Timeout(); }  // expect: not-self-contained subject=acme::Timeout help=<acme/errors.h>
}
