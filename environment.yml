# From the checkout: conda env create -f environment.yml
# pyproject.toml lists the dependencies, and constraints.txt pins their tested versions.
name: sumbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch=2.13.0 # conda takes the CPU build where there is no GPU, and pip would not
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
