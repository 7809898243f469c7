#pragma once
#include <acme/ops/abs_meta.h>  // expect: unshipped-include subject=acme/ops/*_meta.h message="4 files"
#include <acme/ops/add_meta.h>
#include <acme/ops/cudnn_conv_meta.h>
#include <acme/ops/mul_meta.h>
