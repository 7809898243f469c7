#pragma once
namespace acme {
template <class T> struct List { T* items; };
struct Trace {
  using Events = List<acme::cuda::Event>;  // expect: backend-type subject=acme::cuda::Event backend=cuda declared=acme/cuda/event.h:5 help="#ifdef ACME_USE_" affected=acme/all.h,acme/trace.h
  Events* start_;
  bool started() { return start_ != nullptr; }
  void write(DebugWriter& writer);  // expect: backend-type subject=acme::DebugWriter backend=cuda help="#ifdef ACME_USE_NCCL" affected=acme/all.h,acme/trace.h
  Trace() {
    size = env_int("SIZE");  // expect: not-self-contained subject=acme::env_int members=acme::env_bool,acme::env_int help="<acme/env.h>" affected=acme/all.h,acme/trace.h
    enabled = env_bool("ON");
  }
  int size;
  bool enabled;
};
}
