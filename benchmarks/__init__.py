"""Speed and memory, each against a peer in the same run. Run one as `python -m benchmarks.bench_x`."""
