#pragma once
#include <flatbuffers/flatbuffers.h>  // expect: external-include subject=flatbuffers/flatbuffers.h
namespace acme {
struct Table : flatbuffers::Table {
  const flatbuffers::String* device() const;
  bool verify() const { return device() && layout() && data(); }
};
}
