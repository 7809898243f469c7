#pragma once
namespace acme {
cudaEvent_t last_event();  // expect: backend-type subject=cudaEvent_t backend=cuda affected=acme/context.h,acme/core.h,acme/device.h
}
