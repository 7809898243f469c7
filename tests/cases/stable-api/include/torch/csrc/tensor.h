// status: excluded reason=TORCH_STABLE_ONLY
#if !defined(TORCH_STABLE_ONLY)
#pragma once
struct Tensor {};
#else
#error "not part of the stable API"
#endif
