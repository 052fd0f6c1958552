"""The report on SVMs and boosting, and the plotting helpers that the notebook shares."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reports.report import write_report

__all__ = ["write_report"]


def __getattr__(name: str) -> Any:
    # On demand, so that reports.settings and reports.plots do not bring the whole report with them.
    if name == "write_report":
        from reports.report import write_report

        return write_report
    raise AttributeError(name)
