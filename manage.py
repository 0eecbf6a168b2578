#!/usr/bin/env python3
from designer.cli import main

if __name__ == "__main__":
    main()
