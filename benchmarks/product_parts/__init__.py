"""The systems that `benchmarks/product.py` compares."""
