#pragma once
// status: backend reason=nccl.h
#include <nccl.h>
