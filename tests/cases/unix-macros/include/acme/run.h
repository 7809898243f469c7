#pragma once
#include <acme/job.h>
inline acme::Mode mode() { return acme::Mode::None; }
namespace acme { inline Status run() { return Status(); } }
