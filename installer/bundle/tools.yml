# What builds the installer. The installer gets this very version of Python.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11.17
  - constructor=3.14.0
  - conda-standalone=26.1.1
  - conda-package-handling=2.6.0
  - pillow
  - pip
