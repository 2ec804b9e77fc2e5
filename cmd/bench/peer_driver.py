"""Runs GPT Researcher as its README does, and saves the report of each topic.

Usage: peer_driver.py TOPIC...

The file imported.txt gets the moment at which the imports were over, and the
CPU that they took, so that the wait can also be given without them.
"""

import asyncio
import sys
import time
from pathlib import Path

# The peer loads these two on first use. Here they count as imports, not as research.
import langchain_openai  # noqa: F401
import openai.resources  # noqa: F401
from gpt_researcher import GPTResearcher


async def research(topics: list[str]) -> None:
    for topic in topics:
        researcher = GPTResearcher(query=topic)
        await researcher.conduct_research()
        save(await researcher.write_report())


def save(report: str) -> None:
    Path("report.md").write_text(report, encoding="utf-8")


if __name__ == "__main__":
    Path("imported.txt").write_text(f"{time.time_ns()} {time.process_time_ns()}")
    asyncio.run(research(sys.argv[1:]))
