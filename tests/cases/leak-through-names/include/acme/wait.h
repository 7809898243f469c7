#pragma once
namespace acme { inline void wait() { cuda::synchronize(); } }  // expect: backend-type subject=acme::cuda::synchronize backend=cuda
