"""Training one model in several processes, each started by torchrun.

Every process runs the same loop over the same batches, and computes its own share of each. The
main process, rank 0, alone writes, shows progress and scores.
"""

import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from sumbook.errors import UserError
from sumbook.experiments.records.record import Run
from sumbook.nn.shortlists import Shortlist

# A process that dies is noticed at once. These limits are for a machine that falls silent.
STEP_TIMEOUT = timedelta(minutes=30)
LONG_TIMEOUT = timedelta(hours=24)  # while another process prepares its data, or rank 0 scores
MISTAKE_FILE = "SUMBOOK_MISTAKE_FILE"  # names the file in which the launcher looks for a UserError


class WorkerFinished(Exception):
    """Ends the work of a process other than rank 0. `joined` catches it."""


def processes() -> int:
    return dist.get_world_size() if dist.is_available() and dist.is_initialized() else 1


def rank() -> int:
    return dist.get_rank() if processes() > 1 else 0


def is_main_process() -> bool:
    return rank() == 0


def from_each(own: Tensor) -> list[Tensor]:
    """Every process's tensor, in order of rank. Like the next two, this never waits for a GPU."""
    if processes() == 1:
        return [own]
    everyones = [torch.empty_like(own) for _ in range(processes())]
    dist.all_gather(everyones, own)
    return everyones


def any_process(*flags: bool) -> list[bool]:
    """For each flag, whether it is true in any process."""
    if processes() == 1:
        return list(flags)
    votes = torch.tensor(flags, dtype=torch.uint8)
    dist.all_reduce(votes, dist.ReduceOp.MAX)
    return votes.bool().tolist()


def from_main_process(content: bytes) -> bytes:
    """Rank 0's bytes, so that machines need not share a disk."""
    if processes() == 1 or not (size := int(from_each(torch.tensor([len(content)]))[0])):
        return content
    buffer = bytearray(content if is_main_process() else size)
    dist.broadcast(torch.frombuffer(buffer, dtype=torch.uint8), src=0)
    return bytes(buffer)


class DataParallelModel(nn.Module):
    """Looks to the loop like the model itself, but computes only every nth row of a batch.

    Each process gets back the losses and counts of the whole batch. So all divide by the same
    number of tokens, see the same validation loss, and agree on the schedule and on when to stop.
    """

    def __init__(self, model: nn.Module, collate: Callable[[list[Any]], Any], seed: int):
        super().__init__()
        self.rank, self.n, self.collate_share = dist.get_rank(), processes(), collate
        device = next(model.parameters()).device
        if device.type == "cuda":
            torch.cuda.set_device(device)
        backend = "nccl" if device.type == "cuda" else "gloo"
        self.group = dist.new_group(backend=backend, timeout=STEP_TIMEOUT)
        self.hosts = dist.new_group(backend="gloo", timeout=STEP_TIMEOUT)  # waits for no GPU
        # With static_graph a weight may go unused, as the source's table does in a language model.
        self.parallel = DistributedDataParallel(model, process_group=self.group, static_graph=True)
        for part in model.modules():
            if isinstance(part, Shortlist):
                part.register_forward_hook(lambda part, inputs, needed: self.union(needed))
        # Or every share would get the same dropout, swaps and feedback.
        torch.manual_seed(np.random.SeedSequence([seed, self.rank]).generate_state(1).item())

    def collate(self, examples: list[Any]) -> tuple[Any, int]:
        """A process left without a row must still join in. It reads one that will not count."""
        return self.collate_share(examples[self.rank :: self.n] or examples[:1]), len(examples)

    def forward(self, batch: tuple[Any, int]) -> tuple[Tensor, Tensor]:
        share, B = batch
        losses, counts = (self.parallel if self.training else self.parallel.module)(share)
        own = losses.new_zeros(2, B)
        rows = len(range(self.rank, B, self.n))
        own[:, self.rank :: self.n] = torch.stack([losses, counts])[:, :rows]
        whole = own.detach().clone()
        dist.all_reduce(whole, group=self.group)
        # The added term is zero, but has the share's gradient: n times, as DDP takes the mean.
        return whole[0] + self.n * (own[0] - own[0].detach()), whole[1]

    def union(self, needed: Tensor) -> Tensor:
        """A shortlist must hold the words of every share of the batch."""
        votes = needed.byte()
        dist.all_reduce(votes, dist.ReduceOp.MAX, group=self.hosts)
        return votes.bool()


def require_same(run: Run) -> None:
    """Wait until all are ready to train, and check that they describe the same run."""
    described = run.model_dump_json(exclude={"provenance": True, "notes": {"resumed"}})
    own = torch.tensor([zlib.crc32(described.encode())])
    if any(other != own for other in from_each(own)):
        raise UserError(
            "The processes differ in their settings or their data. Give every machine the same "
            "command, the same release of sumbook and the same copy of the corpus."
        )


@contextmanager
def joined() -> Iterator[None]:
    """Work with the other processes that torchrun started, if there are any."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["WORLD_SIZE"] == "1":
        yield
        return
    store, own, size = next(dist.rendezvous("env://", timeout=STEP_TIMEOUT))
    dist.init_process_group("gloo", store=store, rank=own, world_size=size, timeout=LONG_TIMEOUT)
    try:
        with suppress(WorkerFinished):
            yield
        dist.barrier()  # a machine that left while rank 0 scores could take the job with it
    except (UserError, OSError) as error:
        _stop(store, error)
    except RuntimeError:
        if store.check(["told"]):  # a process has left, and has said why
            sys.exit(2)
        raise
    finally:
        dist.destroy_process_group()


def _stop(store: dist.Store, mistake: Exception) -> NoReturn:
    """Only the first process to meet a mistake tells of it. The rest wait until it has, because
    torchrun kills them all as soon as one exits."""
    if store.add("mistakes", 1) == 1:
        if file := os.environ.get(MISTAKE_FILE):
            Path(file).write_text(str(mistake), encoding="utf-8")
        else:
            print(f"sumbook: {mistake}", file=sys.stderr, flush=True)
        store.set("told", "yes")
    store.wait(["told"])
    sys.exit(2)
