#pragma once
typedef struct CUstream_st* cudaStream_t_;
void run_on(cudaStream_t_ stream);
