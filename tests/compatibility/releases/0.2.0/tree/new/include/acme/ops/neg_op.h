#pragma once
namespace acme {
inline int neg_arity() { return 1; }
}
