"""The tables of the present format. Most hold one of `records` as JSON."""

FORMAT = 2
TABLES = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE students (student TEXT PRIMARY KEY, code_key TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX students_by_code_key ON students (code_key);
CREATE TABLE results (student TEXT PRIMARY KEY, code TEXT NOT NULL, answers TEXT NOT NULL);
CREATE TABLE contents (hash TEXT PRIMARY KEY, compressed BLOB NOT NULL);
CREATE TABLE questions (stamp TEXT PRIMARY KEY, asked TEXT NOT NULL);
CREATE TABLE marks (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT NOT NULL, entry TEXT NOT NULL
);
CREATE INDEX marks_by_student ON marks (student);
CREATE TABLE sheet_rows (code TEXT PRIMARY KEY, bases TEXT NOT NULL);
CREATE TABLE decisions (
    student TEXT, subject TEXT, decision TEXT NOT NULL, PRIMARY KEY (student, subject)
);
CREATE TABLE scores (student TEXT PRIMARY KEY, scores TEXT NOT NULL);
CREATE TABLE log (time TEXT, who TEXT, student TEXT, item TEXT, old TEXT, new TEXT, reason TEXT);
CREATE INDEX log_by_student ON log (student);
CREATE TABLE outputs (path TEXT PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT NOT NULL, comment TEXT NOT NULL
);
CREATE INDEX comments_by_student ON comments (student);
CREATE TABLE markers (name TEXT PRIMARY KEY, marker TEXT NOT NULL);
CREATE TABLE changes (serial INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT, kind TEXT);
CREATE UNIQUE INDEX changes_once ON changes (student, kind)
"""
# The tables that grades follow from. A write to one is noted in `changes`, by whatever process.
OF_ONE_STUDENT = ("students", "results", "marks", "decisions", "comments")
OF_THE_CLASS = ("settings", "questions")


def statements() -> list[str]:
    """One by one, since `executescript` would end the transaction that they belong to."""
    return [*TABLES.split(";"), *_triggers(), f"PRAGMA user_version = {FORMAT}"]


def _triggers() -> list[str]:
    triggers = []
    for table in (*OF_ONE_STUDENT, *OF_THE_CLASS):
        for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
            student = f"{row}.student" if table in OF_ONE_STUDENT else "''"
            triggers.append(
                f"CREATE TRIGGER {table}_{event.lower()} AFTER {event} ON {table} BEGIN "
                f"DELETE FROM changes WHERE student = {student} AND kind = '{table}'; "
                f"INSERT INTO changes (student, kind) VALUES ({student}, '{table}'); END"
            )
    return triggers
