#pragma once
// status: failed reason="which fails"
inline int Table::rows() const { return INT_MAX; }  // expect: not-self-contained subject=INT_MAX affected=acme/table.h,acme/table_inl.h
