#pragma once
namespace acme { struct CUDAHooks {}; }
