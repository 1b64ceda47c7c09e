"""The learning algorithms, a file each. config/learners.py lists them."""
