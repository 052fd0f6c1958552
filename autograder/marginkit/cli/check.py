"""`marginkit check`."""

from contextlib import suppress

import click


@click.command()
@click.argument("names", nargs=-1, metavar="[TASK]...")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option("--debug", is_flag=True, help="Run in this process, so that breakpoint() works.")
def command(names: tuple[str, ...], watch: bool, debug: bool) -> None:
    """Run the public checks on your work.

    A TASK is an id, a part's number, a file or a function. Without one, all are checked,
    and you are shown how each written answer will be read.

    \b
    Examples:
      python -m marginkit check
      python -m marginkit check 3.2 --watch
      python -m marginkit check answers
    """
    from marginkit.student import answers, folder, terminal

    assignment = folder.current_assignment()
    for_answers = {"answers", "answers.md", *map(str.lower, assignment.manifest.questions)}
    if names and for_answers.issuperset(map(str.lower, names)):
        answers.show_answers(assignment, folder.read_folder(assignment))
        return
    tasks = folder.select_tasks(assignment, names)
    if watch and debug:
        raise click.UsageError("Use --watch or --debug, not both.")
    if watch:
        from marginkit.student import watch as watching

        with suppress(KeyboardInterrupt):
            watching.watch(assignment, tasks)
        return
    if debug:
        from marginkit.student import debug as debugging

        passed = debugging.debug(assignment, tasks)
    else:
        work = folder.read_folder(assignment)
        with folder.open_own_grader(assignment, work, tasks) as grader:
            passed = terminal.show(grader.grade(work, tasks), assignment.manifest)
        if not names:
            answers.show_answers(assignment, work)
    raise SystemExit(0 if passed else 1)
