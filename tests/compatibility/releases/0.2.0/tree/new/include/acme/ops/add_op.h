#pragma once
namespace acme {
inline int64_t add_arity() { return 2; }
}
