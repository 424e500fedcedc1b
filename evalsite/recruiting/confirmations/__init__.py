"""What each step would do and cost, as the console and the `recruit` command both show it before they ask."""
