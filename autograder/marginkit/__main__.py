import sys

from marginkit.errors import missing_package

if __name__ == "__main__":
    try:
        from marginkit.cli import main

        main(prog_name="python -m marginkit")
    except ModuleNotFoundError as error:
        sys.exit(str(missing_package(error.name or str(error))))
