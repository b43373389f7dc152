"""A final, tuned pipeline: fitting it, saving it, and using it on a new cohort."""
