#pragma once
// status: backend
inline void wait(sycl::queue& queue) { queue.wait(); }
