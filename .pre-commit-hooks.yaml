- id: headerlint
  name: headerlint
  description: Checks that each installed C++ header compiles alone.
  entry: headerlint check
  language: python
  # The hook's `args` name the target. The changed headers follow, and are checked with their readers.
  files: \.(h|hh|hpp|hxx|cuh|inl|ipp|tpp|tcc|inc)$
  require_serial: true
