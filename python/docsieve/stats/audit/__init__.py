"""The statistics of an audit."""
