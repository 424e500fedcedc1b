"""The fault drill: `python -m faults`."""
