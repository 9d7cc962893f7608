# A corpus in a few languages from a list of sites, on a fixed budget:
#   weir crawl --config examples/multilingual-corpus.yaml sites.txt
job: multilingual
out: multilingual.jsonl

# Subdomains such as de.example.org are often where the other languages are.
scope: domain
languages: [en, de, zh]

# The budget goes first to the URLs that are likely to give a document in these languages.
maxPages: 100000
maxPagesPerHost: 5000
exclude: ["*/login*", "*/cart*"]
