"""The views of models, jobs and automatic scores."""
