"""Times each target beside its peer, in one run. docs/performance.md has the method.

uv run python tests/benchmarks/run.py [--cpu] [NAME]...

--cpu times `otter` and `jobs` in CPU time, for a machine that is busy.
"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT), str(ROOT / "solutions"), str(ROOT / "tests")]


def main():
    import grading
    import learning

    import review
    import similarity

    benchmarks = {
        "otter": grading.against_otter,
        "waits": grading.long_waits,
        "jobs": grading.jobs_and_regrading,
        "student": grading.student_commands,
        "adaboost": learning.boosting,
        "grid": learning.grid_search,
        "report": learning.report,
        "review": review.pages,
        "similar": similarity.large_class,
        "scale": grading.scale,
    }
    names = [name for name in sys.argv[1:] if name != "--cpu"]
    if "--cpu" in sys.argv:
        grading.clock = grading.commands_cpu_seconds
    for name in names or [name for name in benchmarks if name != "scale"]:
        with tempfile.TemporaryDirectory() as folder:
            for work, ours, peer, target in benchmarks[name](Path(folder)):
                verdict = f"target {target}×{'' if peer / ours >= target else ', MISSED'}"
                print(
                    f"{work:<66} {ours:8.4g} against {peer:8.4g} {peer / ours:7.2f}×  "
                    f"{verdict if target else ''}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
