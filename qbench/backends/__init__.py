"""Where circuits and annealing problems run."""
