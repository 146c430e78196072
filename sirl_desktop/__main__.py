"""`python -m sirl_desktop` is the `sirl` command."""

from sirl_desktop.cli.main import main

if __name__ == "__main__":
    main()
