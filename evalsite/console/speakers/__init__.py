"""Models, jobs and automatic scores."""
