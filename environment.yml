# The full environment for `make test`. pip adds the rest from pyproject.toml.
name: docsieve
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - libopenblas  # without it, rpy2 can fall back to its slower ABI mode
  - distributed
  - gensim
  - h5py
  - numba
  - ollama=*=cpu*
  - onnxruntime
  - plotly
  - pytorch-cpu
  - scikit-learn
  - streamlit
  - transformers
  - r-base=4.5
  - r-bit64
  - r-generics
  - r-ggplot2
  - r-lintr
  - r-litedown
  - r-quanteda
  - r-reticulate
  - r-roxygen2
  - r-survey
  - r-testthat
  - r-tibble
  - rpy2
