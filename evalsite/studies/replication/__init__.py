"""Opening another lab's study: the file that an export holds for it, and making a study from that."""
