"""aiohttp_crawler.py SEEDS OUT SECONDS

The least that a crawler can do: fetch, follow links and write the main text. It has no robots.txt, rate limit, retries,
filters or stored frontier. Each core runs one process with its share of the sites.
"""
import asyncio
import json
import multiprocessing
import os
import sys
import time
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import aiohttp
import uvloop
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

CONNECTIONS_A_SITE = 4


class Site:
    def __init__(self, home):
        self.root = urljoin(home, "/")
        self.waiting = asyncio.Queue()
        self.waiting.put_nowait(home)
        self.urls = {home}
        # Menus repeat on every page, and resolving a link costs far more than looking it up.
        self.rooted_hrefs = set()

    def follow(self, href, base):
        if href in self.rooted_hrefs:
            return
        if href.startswith(("/", "http:", "https:")):
            self.rooted_hrefs.add(href)
        url = urldefrag(urljoin(base, href)).url
        if url.startswith(self.root) and url not in self.urls:
            self.urls.add(url)
            self.waiting.put_nowait(url)

    def read(self, url, body, charset):
        page = HTMLTree.parse_from_bytes(body, charset)
        for link in page.document.get_elements_by_tag_name("a"):
            self.follow(link.getattr("href", ""), url)
        return extract_plain_text(page, main_content=True)


async def fetch_pages(client, site, out):
    while True:
        url = await site.waiting.get()
        async with client.get(url, allow_redirects=False) as answer:
            body = await answer.read()
        if answer.status == 200:
            line = json.dumps({"url": url, "text": site.read(url, body, answer.charset or "utf-8")})
            out.write(f"{line}\n".encode())


async def crawl(homes, out_file, ends_at):
    # One unbuffered write a line, so that the processes' lines do not mix.
    with open(out_file, "ab", buffering=0) as out:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
            tasks = [
                asyncio.create_task(fetch_pages(client, site, out))
                for site in map(Site, homes)
                for _ in range(CONNECTIONS_A_SITE)
            ]
            failed, running = await asyncio.wait(tasks, timeout=ends_at - time.time())
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
            await asyncio.gather(*failed)


def run_share(*arguments):
    uvloop.run(crawl(*arguments))


if __name__ == "__main__":
    seed_file, out_file, seconds = sys.argv[1:]
    homes = Path(seed_file).read_text().splitlines()
    cores = len(os.sched_getaffinity(0))
    shares = [(homes[core::cores], out_file, time.time() + float(seconds)) for core in range(cores)]
    with multiprocessing.Pool(cores) as pool:
        pool.starmap(run_share, shares)
