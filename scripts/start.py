"""Set up if need be, then open the window: python3 scripts/start.py [MODEL]"""

import sys

import environment

if __name__ == "__main__":
    environment.prepare()
    sys.exit(environment.run("-m", "pgmstudio", *sys.argv[1:]))
