"""Opening another lab's study, and showing two studies side by side."""
