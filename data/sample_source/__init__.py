"""What the sample course is made from. `python -m data.sample_source` rewrites data/sample."""
