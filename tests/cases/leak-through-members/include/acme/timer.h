#pragma once
class Timer {
  bool running() const { return event_ != nullptr; }  // expect: backend-type subject=Timer::event_ backend=cuda
#if defined(ACME_CUDA)
  void* event_;
#endif
};
