#pragma once
#include <wire/transport.h>  // expect: external-include subject=wire/transport.h
namespace acme {
template <class T> struct Shared {};
Shared<::wire::transport::Device> connect();
Reader reader();
dnn::Matmul plan();
}
