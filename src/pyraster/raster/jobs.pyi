from collections.abc import Iterable

from pyraster.raster.workspace import Workspace

class Job:
    def run(self, workspace: Workspace, threads: int) -> None: ...

def run_side_by_side(jobs: Iterable[Job], workspaces: Iterable[Workspace]) -> None: ...
