"""The errors that users are meant to read."""


class UserError(Exception):
    """Bad input or a missing prerequisite. The message names the cause and the remedy."""


class InUse(UserError):
    """Another command has the gradebook."""


class MachineFault(Exception):
    """This machine cannot give a submission what it is promised. That is never a student's zero."""


def missing_package(name: str) -> UserError:
    return UserError(
        f"The package {name.partition('.')[0]} is not installed for this Python. "
        "In the assignment's folder, run:\n  python -m pip install -r requirements.txt"
    )


def disk_full(path: object, cause: object) -> UserError:
    return UserError(
        f"{path} could not be written ({cause}). The disk seems to be full. "
        "All that was recorded so far is safe: free some space, and run the command again."
    )
