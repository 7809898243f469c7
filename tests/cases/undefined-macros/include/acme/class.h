#pragma once
class ACME_API Widget {  // expect: not-self-contained subject=ACME_API help="<acme/macros.h>"
 public:
  int size() const;
};
Widget make_widget();
