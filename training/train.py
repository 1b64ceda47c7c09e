"""`python training/train.py CONFIG ...` does what `hanafuda train CONFIG ...` does."""

import sys

from hanafuda_app.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
