template <> struct std::is_class<acme::Half> : std::false_type {};  // expect: std-specialization subject=std::is_class
