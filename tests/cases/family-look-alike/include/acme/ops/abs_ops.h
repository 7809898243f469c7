#pragma once
void abs(Keys keys);  // expect: not-self-contained subject=Keys grouped=yes affected=acme/ops/abs_ops.h,acme/ops/add_ops.h,acme/ops/mul_ops.h
