"""The one way to run jobs in parallel: here, in local processes, or on a Dask cluster.

    with open_workers(concurrency, cluster) as workers:
        for result in workers.map(function, context, jobs):
            ...

A job whose worker dies is run again, so it must change nothing outside. Each result comes once.
"""

from .jobs import InProcess, Workers


def open_workers(concurrency: int | None = None, cluster: str | None = None) -> Workers:
    """By default one job at a time, in this process; or on a cluster, one for each thread."""
    if cluster:
        from .cluster import Cluster

        return Cluster(cluster, concurrency)
    if concurrency is None or concurrency == 1:
        return InProcess()
    from .pool import Pool

    return Pool(concurrency)
