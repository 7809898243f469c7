#pragma once
// status: fragment reason="checked through `acme/list.h`"
namespace acme { template <class T> int List<T>::size() const { return 0; } }
