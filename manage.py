#!/usr/bin/env python3
"""Inin's command line."""

from annotator.cli import main

if __name__ == "__main__":
    main()
