"""Examples for a paper: finding targets by the gap between two systems, and making a figure of them."""
