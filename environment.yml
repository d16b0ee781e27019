# From the checkout: conda env create -f environment.yml
# pyproject.toml lists the dependencies, and constraints.txt pins their tested versions.
name: sumbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
