#pragma once
namespace acme {
struct Holder {
  Widgit item;  // expect: compile-error subject=Widgit
  int size() { return item.size(); }
};
Gadgit make();  // expect: compile-error subject=Gadgit
}
