"""``python -m nemo_sklearn``, the same as ``nemo-sklearn``."""

import sys

from nemo_sklearn.cli import main

if __name__ == "__main__":
    sys.exit(main())
