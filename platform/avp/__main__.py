"""``python -m avp``."""

from avp.cli import main

if __name__ == "__main__":
    main()
