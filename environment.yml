# The full environment for `make test`. pip adds the rest from pyproject.toml.
name: docsieve
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - libopenblas  # without it, rpy2 can fall back to its slower ABI mode
  - gensim
  - numba
  - onnxruntime
  - plotly
  - pytorch-cpu
  - scikit-learn
  - streamlit
  - transformers
  - r-base=4.5
  - r-lintr
  - r-quanteda
  - r-testthat
  - rpy2
