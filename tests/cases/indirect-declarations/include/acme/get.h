#pragma once
template <class T> int get(T& t) { return t.ACME_TEMPLATE at<0>(); }  // expect: not-self-contained subject=ACME_TEMPLATE
