#pragma once
namespace acme {
inline int env_int(const char*) { return 0; }
inline bool env_bool(const char*) { return false; }
}
