"""Search fixed positions, and end with the line that OpenBench reads: `N nodes N nps`.

The count is the same in every run, so it shows whether a change has altered the search.

example:
  anyply bench --game chess
"""

from ...search.bench import BenchSettings, run_bench
from .progress import notify


def run(settings: BenchSettings) -> None:
    settings.notify = notify
    print(run_bench(settings))
