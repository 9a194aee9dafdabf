"""For each line of input, runs a Temporal workflow of empty activities, and prints its seconds.

The arguments are the server's address and the number of activities. The worker and the client are already running.
"""

import asyncio
import sys
import time
import uuid
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import Worker

TRIES_TO_CONNECT = 200


@activity.defn
async def nothing() -> None:
    return None


@workflow.defn
class Chain:
    @workflow.run
    async def run(self, steps: int) -> None:
        for _ in range(steps):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(seconds=10))


async def connect(address: str) -> Client:
    for _ in range(TRIES_TO_CONNECT):
        try:
            return await Client.connect(address)
        except RuntimeError:
            await asyncio.sleep(0.1)
    return await Client.connect(address)


async def main(address: str, steps: int) -> None:
    client = await connect(address)
    async with Worker(client, task_queue="chain", workflows=[Chain], activities=[nothing]):
        while await asyncio.to_thread(sys.stdin.readline):
            start = time.perf_counter()
            await client.execute_workflow(Chain.run, steps, id=str(uuid.uuid4()), task_queue="chain")
            print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
