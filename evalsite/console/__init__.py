"""The pages for researchers and analysts."""
