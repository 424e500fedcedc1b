"""What the analyses share of tasks in which a worker looks for the described object. It is no task itself."""
