#pragma once
namespace acme {
inline int64_t mul_arity() { return 2; }
}
