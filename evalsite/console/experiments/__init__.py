"""The pages of experiments: starting one, following its jobs, and reading what it made."""
