"""`marginkit review`."""

import ipaddress
import os
import socket
import sys
from pathlib import Path

import click

from marginkit.cli._class import announce, folder_argument, moved_assignment_option, say


@click.command()
@folder_argument
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8630, or the next free one.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The name or address to listen on. By default, only this machine can connect.",
)
@click.option(
    "--marker",
    "markers",
    metavar="NAME",
    multiple=True,
    help="Print a link for this marker too. Can be repeated.",
)
@click.option("--by", metavar="NAME", help="Your name in the log. Default: your user name.")
@click.option("--no-browser", is_flag=True, help="Print the link, and do not open it.")
@moved_assignment_option
def command(
    folder: Path,
    port: int | None,
    host: str,
    markers: tuple[str, ...],
    by: str | None,
    no_browser: bool,
    assignment: Path | None,
) -> None:
    """Mark, settle and export a class in the browser.

    DIR is the folder that `marginkit grade -o` wrote. Each person has a link of their own,
    which works as their password. Every save is on disk at once, and Ctrl-C stops the server.

    \b
    Example:
      marginkit review grades --marker kim --marker lee
    """
    from marginkit.course.opening import catch_up
    from marginkit.gradebook.changes import account_name
    from marginkit.gradebook.store.database import open_gradebook
    from marginkit.review.access import give_link
    from marginkit.review.server import address_of, listen, serve
    from marginkit.review.site import Site

    with open_gradebook(folder, alone=False) as book, listen(host, port) as listener:
        if not book.settings().unfinished:
            catch_up(book, assignment)
        announce(book.settings().lost or book.settings().assignment)
        people = [give_link(book, by or account_name(), is_instructor=True)]
        people += [give_link(book, name, is_instructor=False) for name in markers]
        site = Site(folder, frozenset(name.lower() for name in (host, socket.gethostname())))
        click.echo("Reading the class.", err=True)
        with book.snapshot():
            site.cache.state_of(book)
        site.upkeep.run()

        links = [f"{address_of(listener, host)}/{person.secret}/" for person in people]
        say(f"Open {links[0]}")
        for person, link in zip(people[1:], links[1:], strict=True):
            say(f"For {person.name}: {link}")
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            say("Other machines can connect, without encryption. Use only a network you trust.")
        say("Each link is its owner's password. Press Ctrl-C to stop.")
        if not no_browser and _has_screen():
            _open_in_browser(links[0])
        serve(site, listener)
    if site.upkeep.problem:
        say(f"Every mark is saved, but the pages were not rewritten. {site.upkeep.problem}")


def _has_screen() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(os.environ.get(name) for name in names)


def _open_in_browser(link: str) -> None:
    import threading
    import webbrowser

    # Some browsers are waited for, and they in turn wait for the page.
    threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
