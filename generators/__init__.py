"""Speakers that describe a target: features, neural models, decoders and training. No Django."""

import os

# On CUDA, torch replaces some operators with kernels that it compiles on first use, which needs a C compiler.
# It reads this once, while it is being imported, so it is set before any of our modules can import it.
os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
