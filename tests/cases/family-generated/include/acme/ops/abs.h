#pragma once
// @generated
namespace acme { void abs(Keys keys); }  // expect: not-self-contained subject=acme::Keys grouped=yes help=generator affected=acme/ops/abs.h,acme/ops/add.h
