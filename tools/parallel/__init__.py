"""Runs jobs in this process, in local worker processes, or on a Dask cluster.

    with open_workers(concurrency, cluster) as workers:
        for result in workers.map(function, context, jobs):
            ...

A job whose worker dies is run again, so it must have no side effects. Each result comes once.
"""

from typing import Any, TypeAlias

from .jobs import InProcess, Workers

ClusterSource: TypeAlias = Any  # a scheduler's address, a Dask cluster or its client; or None


def open_workers(
    concurrency: int | None = None, cluster: ClusterSource = None, isolated: bool = False
) -> Workers:
    """By default, one job at a time; on a cluster, one for each of its threads.

    A single local job runs in this process, unless it must be `isolated` in a child.
    """
    if cluster is not None:
        from .cluster import Cluster

        return Cluster(cluster, concurrency)
    if concurrency in (None, 1) and not isolated:
        return InProcess()
    from .pool import Pool

    return Pool.borrow(concurrency or 1)
