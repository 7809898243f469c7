#pragma once
namespace acme {
inline int64_t sub_arity() { return 2; }
}
