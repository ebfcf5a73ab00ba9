"""Each student's chance of a right answer on each KC, after all their answers."""
