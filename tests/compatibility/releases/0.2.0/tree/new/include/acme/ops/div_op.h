#pragma once
namespace acme {
inline int64_t div_arity() { return 2; }
}
