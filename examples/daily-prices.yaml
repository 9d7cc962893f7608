# Every product's price, now and then each morning. It runs until it is stopped:
#   weir crawl --config examples/daily-prices.yaml shops.txt
#   weir sql "SELECT url, fetched_at, JSONExtractFloat(fields, 'price') AS price FROM items"
#   weir sql "SELECT * FROM completion"
job: prices
schedule: "30 6 * * *"
timeZone: Europe/Berlin
deadline: 2h

include: ["*/products/*", "*/page/*"]
items:
  product:
    urls: ["*/products/*"]
    fields:
      name: { jsonLd: Product.name, required: true }
      price: { jsonLd: Product.offers.price, type: number, min: 0, required: true }
      currency: { jsonLd: Product.offers.priceCurrency }
