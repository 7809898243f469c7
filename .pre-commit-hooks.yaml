- id: headerlint
  name: headerlint
  description: Checks that each installed C++ header compiles alone.
  entry: headerlint check
  language: python
  # A change to one header can break others, so the whole target is checked. The cache limits the
  # work to what changed. Deleting a header passes no file to a hook, hence always_run.
  pass_filenames: false
  require_serial: true
  always_run: true
