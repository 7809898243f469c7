#pragma once
namespace acme {
void wait(cudaEvent_t event);
}
