#pragma once
namespace acme {
void run(cudaStream_t stream);  // expect: backend-type subject=cudaStream_t backend=cuda
void reduce(ncclComm_t comm);  // expect: backend-type subject=ncclComm_t backend=cuda
void launch(hipStream_t stream);  // expect: backend-type subject=hipStream_t backend=rocm
void submit(sycl::queue& queue);  // expect: backend-type subject=sycl::queue backend=xpu
void draw(VkDevice device);  // expect: backend-type subject=VkDevice backend=vulkan
DWORD last_error();  // expect: backend-type subject=DWORD backend=windows help=_WIN32
}
