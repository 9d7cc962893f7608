# New and corrected stories, as they appear. It runs until it is stopped:
#   weir crawl --config examples/news-feed.yaml front-pages.txt
job: news
out: news.jsonl

# Feeds and front pages are visited every minute while they change that often, and stories less and less.
revisit: 1m
revisits:
  longestForFeeds: 10m
  longestForListings: 30m
  longest: 7d

# Only what the front pages, feeds and sitemaps list now, and not the archives behind them.
maxDepth: 1
maxAge: 2d

# Three turns to one, against a job of the default weight on the same workers.
weight: 3
