"""scrapy_crawler.py SEEDS OUT SECONDS"""
import sys
from pathlib import Path
from urllib.parse import urlparse

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
from trafilatura import extract

seed_file, out_file, seconds = sys.argv[1:]
homes = Path(seed_file).read_text().splitlines()

# From "Broad Crawls" in Scrapy's docs.
BROAD_CRAWL = dict(
    SCHEDULER_PRIORITY_QUEUE="scrapy.pqueues.DownloaderAwarePriorityQueue",
    CONCURRENT_REQUESTS=100,
    REACTOR_THREADPOOL_MAXSIZE=20,
    LOG_LEVEL="INFO",
    COOKIES_ENABLED=False,
    RETRY_ENABLED=False,
    DOWNLOAD_TIMEOUT=15,
)
LIKE_WEIR = dict(
    ROBOTSTXT_OBEY=True,
    CONCURRENT_REQUESTS_PER_DOMAIN=4,
    DOWNLOAD_DELAY=0,
    TELNETCONSOLE_ENABLED=False,
    CLOSESPIDER_TIMEOUT=float(seconds),
    FEEDS={out_file: {"format": "jsonl"}},
)


class MainText(CrawlSpider):
    name = "main-text"
    start_urls = homes
    allowed_domains = [urlparse(home).hostname for home in homes]
    rules = [Rule(LinkExtractor(), callback="parse_start_url", follow=True)]

    def parse_start_url(self, response):
        return {"url": response.url, "text": extract(response.body, fast=True) or ""}


runner = CrawlerProcess(BROAD_CRAWL | LIKE_WEIR)
runner.crawl(MainText)
runner.start()
