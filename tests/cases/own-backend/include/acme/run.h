#pragma once
#ifdef WITH_NPU
#endif
void run(aclrtStream stream);  // expect: backend-type subject=aclrtStream backend=npu help="#ifdef WITH_NPU"
void wait(acme::NpuStream stream);  // expect: backend-type subject=acme::NpuStream backend=npu
