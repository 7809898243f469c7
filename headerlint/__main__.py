"""`python -m headerlint`."""

from headerlint.cli import main

if __name__ == "__main__":
    main()
