"""The error that users are meant to read."""


class UserError(Exception):
    """Bad input or a missing prerequisite. The message names the cause and the remedy."""


def missing_package(name: str) -> UserError:
    return UserError(
        f"The package {name.partition('.')[0]} is not installed for this Python. "
        "In the assignment's folder, run:\n  python -m pip install -r requirements.txt"
    )
