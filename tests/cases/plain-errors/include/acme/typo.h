#pragma once
namespace acme {
struct Holder {
  Widgit item;  // expect: compile-error subject=Widgit members=Gadgit,Widgit
  int size() { return item.size(); }
};
Gadgit make();
}
