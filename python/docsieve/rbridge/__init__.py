"""quanteda and stm, run in a worker process. The only code that touches rpy2."""
