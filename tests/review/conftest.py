import pytest

from marginkit.gradebook.store.database import open_gradebook
from marginkit.review.access import give_link
from marginkit.review.app import create_app
from marginkit.review.site import Site
from reviewing import Person


@pytest.fixture
def site(course):
    return Site(course.out)


@pytest.fixture
def client_for(site):
    """Gives a client that follows a marker's own link, with no server in between."""
    app = create_app(site)

    def client_for(name, is_instructor=True):
        with open_gradebook(site.folder, alone=False) as book:
            secret = give_link(book, name, is_instructor=is_instructor).secret
        client = app.test_client()
        client.root = f"/{secret}"
        return client

    return client_for


@pytest.fixture
def ines(client_for):
    """Gives the instructor, once the class is graded."""
    return lambda: Person(client_for("ines"))


@pytest.fixture
def new_page(browser):
    """Gives pages on which no script may fail, and no dialog may open."""
    pages, faults = [], []

    def new_page(link):
        page = browser.new_page()
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(link)
        pages.append(page)
        return page

    yield new_page
    for page in pages:
        page.close()
    assert not faults
