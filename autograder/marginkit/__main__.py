import os
import sys

from marginkit.errors import missing_package

if __name__ == "__main__":
    # `python -m` puts the working folder first on the path, and that may be a student's.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():  # noqa: PTH109
        del sys.path[0]
    try:
        from marginkit.cli import main

        main(prog_name="python -m marginkit")
    except ModuleNotFoundError as error:
        sys.exit(str(missing_package(error.name or str(error))))
