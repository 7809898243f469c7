#pragma once
// status: fragment reason="not checked"
inline Table spare() { return {}; }
